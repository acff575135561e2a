import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../contract/failure.ts';
import { isRecord } from '../../../schema/json-schema.ts';
import { recordIn } from '../../../schema/json-value.ts';
import { namesIn } from '../../../store/home.ts';
import { CLIENTS, type KnownClient, locate, type Machine } from '../../clients/catalog.ts';
import { formatOf } from '../../clients/entry.ts';
import type { Path } from '../../clients/formats/format.ts';
import { readSettings } from '../../clients/settings-file.ts';

/** A file in which a client keeps servers. */
export interface Source {
  client: KnownClient;
  file: string;
  /** The workspace folder, if the file came with it and so may not be the user's own. */
  repository?: string;
}

/** One server, as a client has it. */
export interface Entry {
  name: string;
  value: unknown;
  /** Absent for one that the user has typed or pasted. */
  source?: Source;
  /** Where it is in the file. */
  path: Path;
  /** The project that it belongs to. */
  folder?: string;
  /** VS Code's `inputs`. */
  inputs?: unknown;
}

const IN_REPOSITORY: Record<string, string[]> = {
  'claude-code': ['.mcp.json'],
  codex: ['.codex/config.toml'],
  cursor: ['.cursor/mcp.json'],
  'gemini-cli': ['.gemini/settings.json'],
  vscode: ['.vscode/mcp.json'],
  zed: ['.zed/settings.json'],
};

const MAX_ENTRIES = 500;

export const isYaml = (file: string) => /\.ya?ml$/.test(file);

/** The user's own files, then those of `repositories`. */
export function findSources(machine: Machine, repositories: string[]): Source[] {
  const own = CLIENTS.flatMap((client) =>
    filesOf(client, machine).map((file): Source => ({ client, file })),
  );
  const proposed = repositories.flatMap((repository) =>
    CLIENTS.flatMap((client) => {
      const files =
        client.id === 'continue'
          ? settingsIn(join(repository, '.continue/mcpServers'))
          : (IN_REPOSITORY[client.id] ?? []).map((name) => join(repository, name));
      return files.map((file): Source => ({ client, file, repository }));
    }),
  );
  return [...own, ...proposed].filter(
    ({ file }, index, all) =>
      existsSync(file) && all.findIndex((other) => other.file === file) === index,
  );
}

function filesOf(client: KnownClient, machine: Machine): string[] {
  const { file } = locate(client, machine, existsSync);
  if (client.id === 'continue')
    return [join(file, '../../config.yaml'), ...settingsIn(dirname(file))];
  // This editor may be another build of VS Code, or be on another profile.
  return client.id === 'vscode' ? [file, join(machine.globalStorage, '../mcp.json')] : [file];
}

function settingsIn(directory: string): string[] {
  try {
    const names = namesIn(directory).filter((name) => /\.(json|ya?ml)$/.test(name));
    return names.sort().map((name) => join(directory, name));
  } catch {
    // Reading it as a file then names the cause.
    return [directory];
  }
}

/** A file that cannot be read is named, and keeps no other from being read. */
export async function readSources(sources: Source[]) {
  const entries: Entry[] = [];
  const unreadable: { source: Source; cause: string }[] = [];
  for (const source of sources) {
    try {
      const text = (await readSettings(source.file)) ?? '';
      entries.push(...entriesIn(await parseSettings(source.file, text), source));
    } catch (error) {
      unreadable.push({ source, cause: messageOf(error) });
    }
  }
  return { entries, unreadable };
}

export async function parseSettings(file: string, whole: string): Promise<Record<string, unknown>> {
  const text = whole.replace(/^\ufeff/, '');
  if (!isYaml(file)) return (await formatOf(file)).parse(text);
  const document = (await import('yaml')).parseDocument(text, { merge: true });
  const [error] = document.errors;
  // Not the library's message, which quotes the line.
  if (error) throw new Error(`it is not valid YAML (line ${error.linePos?.[0].line})`);
  const value: unknown = document.toJS() ?? {};
  if (!isRecord(value)) throw new Error('it does not map names to settings');
  return value;
}

export function entriesIn(document: Record<string, unknown>, source: Source): Entry[] {
  const { client, repository } = source;
  const section = client.section ?? 'mcpServers';

  function under(holder: unknown, path: Path, folder: string | undefined): Entry[] {
    const servers = (isRecord(holder) ? holder[section] : undefined) ?? {};
    if (typeof servers !== 'object') throw new Error(`its "${section}" does not hold servers`);
    return Object.entries(servers as Record<string, unknown>).map(([key, value]) => ({
      name: Array.isArray(servers) ? nameInList(value, key) : key,
      value,
      source,
      path: [...path, section, key],
      folder,
      inputs: document.inputs,
    }));
  }

  const projects = client.id === 'claude-code' && !repository ? document.projects : undefined;
  const entries = [
    ...under(document, [], repository),
    ...Object.entries(recordIn(projects)).flatMap(([folder, project]) =>
      under(project, ['projects', folder], folder),
    ),
  ];
  if (entries.length > MAX_ENTRIES) throw new Error(`it has over ${MAX_ENTRIES} servers`);
  return entries;
}

/** Continue lists its servers, each with a name or with a block that it `uses`. */
function nameInList(value: unknown, index: string): string {
  const name = isRecord(value) ? (value.name ?? value.uses) : undefined;
  return typeof name === 'string' ? name : `server-${Number(index) + 1}`;
}
