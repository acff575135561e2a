import { basename, join, parse, resolve } from 'node:path';
import { text as readStream } from 'node:stream/consumers';
import { minimatch } from 'minimatch';
import { nameDrafts } from '../../authoring/candidates.ts';
import { convertHttpFile } from '../../authoring/http-file/convert.ts';
import type { Candidate, Converted, ImportOutcome } from '../../authoring/imported.ts';
import { stemOf } from '../../authoring/names.ts';
import { convertOpenApi } from '../../authoring/openapi/convert.ts';
import { renderToolFile } from '../../authoring/tool-file.ts';
import { defaultConfig } from '../../config/parse.ts';
import { codeOf, Failure, messageOf } from '../../contract/failure.ts';
import { formatCount, oneLine } from '../../contract/text.ts';
import { suggestName } from '../../schema/nearest.ts';
import { openConfigFile } from '../../store/config-file.ts';
import { createFile, freePath } from '../../store/new-file.ts';
import { MAX_MB, REPOSITORY_FOLDER, readTextFile } from '../../store/tool-files.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';
import { loadOwnTools } from '../../tools/own/load.ts';
import { settingsSource } from '../../tools/own/sources.ts';
import { inspect } from './inspect.ts';
import type { Launch } from './launch.ts';
import { plain, print, printTable } from './terminal.ts';

export interface ImportFlags {
  out?: string;
  server?: string;
  var?: string[];
  secret?: string;
  json?: boolean;
}

const MAX_DOCUMENT_MB = 64;

const invalid = (why: string) => new Failure('INVALID_ARGUMENTS', why);

/** With no names, only lists what could be made. */
export async function importTools(
  launch: Launch,
  file: string,
  names: string[],
  flags: ImportFlags,
) {
  const { drafts, ...found } = await convert(file, flags);
  const stem = stemOf(found.title || parse(file).name);
  const named = nameDrafts(drafts, { stem, secret: flags.secret, ...(await namesInUse(launch)) });

  let { candidates } = named;
  let written: string | undefined;
  if (names.length > 0) {
    const wanted = names.join() === '-' ? (await readStream(process.stdin)).match(/\S+/g) : names;
    if (candidates.length === 0) throw nothingToImport(found);
    candidates = thoseThatLoad(pick(candidates, wanted ?? []), found);
    if (candidates.length === 0) throw nothingToImport(found);
    const folder = join(launch.roots[0] ?? '.', REPOSITORY_FOLDER);
    written = resolve(flags.out ?? freePath(folder, stem, '.yaml'));
    write(written, candidates, basename(file));
  }

  const tools = candidates.map(({ definition: { title, description, http }, ...rest }) => ({
    ...rest,
    summary: oneLine(title ?? description, 100),
    secret: http.secret,
  }));
  const isUsed = ([name]: [string, unknown]) => tools.some(({ secret }) => secret === name);
  const secrets = Object.fromEntries(Object.entries(named.secrets).filter(isUsed));
  const outcome: ImportOutcome = { ...found, tools, secrets, written };
  await (flags.json ? print(JSON.stringify(outcome)) : report(outcome));
}

async function convert(file: string, { server, var: pairs = [] }: ImportFlags): Promise<Converted> {
  const isHttpFile = /\.(http|rest)$/i.test(file);
  const { text } = await readTextFile(file, isHttpFile ? MAX_MB : MAX_DOCUMENT_MB).catch(
    (error: unknown) => {
      const why = codeOf(error) === 'ENOENT' ? 'it does not exist' : messageOf(error);
      throw invalid(`${file} cannot be read: ${why}.`);
    },
  );
  const variables = Object.fromEntries(
    pairs.map((pair) => {
      const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (!name) throw invalid('--var takes name=value. Put the names of tools before it.');
      return [name, value];
    }),
  );
  if (!isHttpFile) return convertOpenApi(text, { server, variables });
  if (server) throw invalid("--server is for OpenAPI. Set a .http file's host with --var.");
  return convertHttpFile(text, { variables });
}

async function namesInUse({ home, roots }: Launch) {
  const [settings, status] = await Promise.all([openConfigFile(home).read(), inspect(home, roots)]);
  const config = settings.ok ? settings.value.config : undefined;
  const inFiles = status.ownTools.files.flatMap(({ tools }) => tools);
  return {
    builtIn: BUILT_IN_TOOLS.map(({ name }) => name),
    own: [...Object.keys(config?.ownTools ?? {}), ...inFiles],
    secrets: config?.secrets ?? {},
  };
}

function pick(candidates: Candidate[], patterns: string[]): Candidate[] {
  const names = candidates.map(({ name }) => name);
  const picked = new Set(
    patterns.flatMap((pattern) => {
      const matches = names.includes(pattern) ? [pattern] : minimatch.match(names, pattern);
      if (matches.length > 0) return matches;
      const hint = names.length > 20 ? 'Give no names to list them.' : suggestName(pattern, names);
      throw invalid(`No request would be named ${pattern}. ${hint}`);
    }),
  );
  return candidates.filter(({ name }) => picked.has(name));
}

/** Asks the real loader, so that no tool is written with a fault. The others join `skipped`. */
function thoseThatLoad(candidates: Candidate[], { skipped }: Pick<Converted, 'skipped'>) {
  const definitions = Object.fromEntries(candidates.map((each) => [each.name, each.definition]));
  const source = settingsSource(structuredClone(definitions));
  const { faults } = loadOwnTools([source], BUILT_IN_TOOLS, defaultConfig());
  return candidates.filter(({ name, request }) => {
    const fault = faults.find(({ tool }) => tool === name);
    if (fault) skipped.unshift({ request, reason: fault.message.replace(/^ownTools\./, '') });
    return !fault;
  });
}

function nothingToImport({ skipped: [first] }: Pick<Converted, 'skipped'>): Failure {
  const why = first ? `${first.request}: ${first.reason}` : 'The file holds no request.';
  return new Failure('FAILED', `Nothing could be imported. ${why}`);
}

function write(path: string, candidates: Candidate[], source: string): void {
  if (!/\.(ya?ml|jsonc?)$/i.test(path)) throw invalid('--out must end in .yaml, .yml or .json.');
  const text = renderToolFile(candidates, source, /\.jsonc?$/i.test(path) ? 'json' : 'yaml');
  if (Buffer.byteLength(text) > MAX_MB * 2 ** 20) {
    throw invalid(`These tools would take over ${MAX_MB} MB, a tool file's limit. Pick fewer.`);
  }
  createFile(path, text);
}

async function report({ tools, skipped, secrets, written }: ImportOutcome): Promise<void> {
  const rows = tools.map(({ name, request, summary }) => [name, oneLine(request, 70), summary]);
  if (rows.length > 0) await printTable([['TOOL', 'REQUEST', 'SUMMARY'], ...rows]);
  const lines = skipped.map(({ request, reason }) => `Not imported: ${request}: ${reason}`);
  if (written) {
    lines.push(
      ...tools.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`)),
      `Wrote ${formatCount(tools.length, 'tool')} to ${written}.`,
      'To use the file, run "toolgate tools approve" on it, or list it in the toolFiles setting.',
      ...Object.entries(secrets).flatMap(([name, setting]) => [
        `Add to "secrets" in the settings: "${name}": ${JSON.stringify(setting)}`,
        ...(setting.user === '' ? ['  Fill in the user name.'] : []),
        ...(setting.origins.length === 0 ? ['  Fill in the origins that it may go to.'] : []),
        `  Then run: toolgate secret set ${name}`,
      ]),
    );
  } else if (rows.length > 0) lines.push("To make tools, add their names, or '*' for all.");
  else lines.push('There is no request to import.');
  for (const line of lines) await print(plain(line));
}
