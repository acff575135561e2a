import { basename, parse } from 'node:path';
import { ProgressLocation, Uri, window } from 'vscode';
import type { ImportOutcome } from '../../authoring/imported.ts';
import { stemOf } from '../../authoring/names.ts';
import { dotted, formatCount, inert, oneLine } from '../../contract/text.ts';
import { freePath } from '../../store/new-file.ts';
import { parseUrl } from '../commands/inputs.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import type { Report } from '../reports/report.ts';
import { adopt, askDestination } from './destination.ts';
import { offerSecret } from './offer-secret.ts';
import { askProgram, type Parts } from './parts.ts';

const BOX = { title: 'Import Tools', ignoreFocusOut: true };
const shown = (text: string) => inert(oneLine(text));

/** The server program does the reading, since a large document would stall every extension. */
export async function importTools(parts: Parts, given?: Uri): Promise<void> {
  const source = (given ?? (await askSource(parts)))?.fsPath;
  if (!source) return;
  const run = (args: string[], names?: string) =>
    window.withProgress(
      { location: ProgressLocation.Notification, title: shown(`Reading ${basename(source)}`) },
      () => askProgram<ImportOutcome>(parts, ['import', source, ...args, '--json'], names),
    );
  const showReport = (outcome: ImportOutcome) => parts.tabs.show(reportOf(source, outcome));

  let found = await run([]);
  const address = await askAddress(found);
  if (!address) return;
  if (address.length > 0) found = await run(address);
  if (found.tools.length === 0) {
    notify('Warning', `${basename(source)} holds no request that can be imported.`);
    return found.skipped.length > 0 ? showReport(found) : undefined;
  }

  const picked = await askTools(found);
  if (!picked?.length) return;
  const secret = picked.every((tool) => !tool.secret) ? await askSecret(parts) : [];
  const destination = secret && (await askDestination(parts, BOX.title));
  if (!destination) return;

  const stem = stemOf(found.title || parse(source).name);
  const path = freePath(destination.folder, stem, '.yaml');
  const names = picked.map(({ name }) => name).join('\n');
  const outcome = await run(['-', ...address, ...secret, `--out=${path}`], names);
  await adopt(parts, path, destination);

  const { tools, skipped, secrets } = outcome;
  const hasDetails = skipped.length > 0 || tools.some(({ notes }) => notes.length > 0);
  const sentences = [
    `Imported ${formatCount(tools.length, 'tool')}.`,
    skipped.length > 0 && `${formatCount(skipped.length, 'request')} could not be imported.`,
    destination.inRepository && 'The file waits for your approval.',
  ];
  notify('Information', sentences.filter(Boolean).join(' '), {
    ...(destination.inRepository && {
      Review: () => execute('toolgate.approveToolFile', Uri.file(path)),
    }),
    ...(hasDetails && { 'Show Details': () => showReport(outcome) }),
  });
  for (const [name, setting] of Object.entries(secrets)) offerSecret(parts.settings, name, setting);
}

/** The file in the active tab, if it is one to import. */
async function askSource({ roots }: Parts): Promise<Uri | undefined> {
  const open = window.activeTextEditor?.document;
  const isSource =
    open?.uri.scheme === 'file' &&
    (/\.(http|rest)$/i.test(open.fileName) || /^\s*\{?\s*"?openapi"?\s*:/m.test(open.getText()));
  if (isSource && (!open.isDirty || (await open.save()))) return open.uri;
  const [root] = roots();
  const chosen = await window.showOpenDialog({
    title: 'Import an OpenAPI document or a .http file',
    openLabel: 'Import',
    defaultUri: root ? Uri.file(root) : undefined,
    filters: { 'OpenAPI or HTTP requests': ['json', 'yaml', 'yml', 'http', 'rest'] },
  });
  return chosen?.[0];
}

/** Gives the flags that say where the API is. */
async function askAddress({ servers, hostVariables = [] }: ImportOutcome) {
  if (servers) return askServer(servers);
  const flags: string[] = [];
  for (const name of hostVariables) {
    const prompt = shown(`The value of {{${name}}}. Leave it empty to let agents give it.`);
    const value = await window.showInputBox({ ...BOX, prompt });
    if (value === undefined) return undefined;
    if (value.trim()) flags.push(`--var=${name}=${value.trim()}`);
  }
  return flags;
}

async function askServer(servers: string[]): Promise<string[] | undefined> {
  const other = { label: '$(edit) Another address…', url: undefined };
  const items = [...servers.map((url) => ({ label: shown(url), url })), other];
  const choice = servers[0]
    ? await window.showQuickPick(items, { ...BOX, placeHolder: 'The server that the tools call' })
    : other;
  if (!choice) return undefined;
  const url =
    choice.url ??
    (await window.showInputBox({
      ...BOX,
      prompt: "The API's address, to which each path is added.",
      value: servers[0],
      validateInput(typed) {
        const parsed = parseUrl(typed);
        return 'problem' in parsed ? parsed.problem : undefined;
      },
    }));
  if (url === undefined) return undefined;
  return url === servers[0] ? [] : [`--server=${url.trim()}`];
}

function askTools({ tools, skipped }: ImportOutcome) {
  const items = tools.map((tool) => ({
    ...tool,
    label: tool.name,
    description: shown(tool.request),
    detail: tool.summary === tool.request ? undefined : shown(tool.summary),
  }));
  return window.showQuickPick(items, {
    ...BOX,
    title: dotted(BOX.title, skipped.length > 0 && `${skipped.length} cannot be imported`),
    placeHolder: 'The requests to make tools of. Agents choose better among few.',
    canPickMany: true,
    matchOnDescription: true,
    matchOnDetail: true,
  });
}

/** Some documents, such as GitHub's, do not say how to sign in. */
async function askSecret({ settings }: Parts): Promise<string[] | undefined> {
  const secrets = Object.entries(settings.published.value?.config?.secrets ?? {});
  const items = secrets
    .filter(([, { origins }]) => origins.length > 0)
    .map(([name, { origins }]) => ({
      label: `$(key) ${name}`,
      description: shown(origins.join(', ')),
      flags: [`--secret=${name}`],
    }));
  if (items.length === 0) return [];
  const options = {
    ...BOX,
    placeHolder: 'These requests name no credential. Send a secret with them?',
  };
  return (await window.showQuickPick([{ label: 'No secret', flags: [] }, ...items], options))
    ?.flags;
}

function reportOf(source: string, { tools, skipped, written }: ImportOutcome): Report {
  const list = (lines: string[]) => lines.map((line) => oneLine(line, 600)).join('\n');
  return {
    name: `Import of ${basename(source)}`,
    heading: `Import of ${basename(source)}`,
    facts: { Source: source, 'Tool file': written, Tools: `${tools.length}` },
    sections: [
      {
        title: 'Not imported',
        content: list(skipped.map(({ request, reason }) => `${request}: ${reason}`)),
      },
      {
        title: 'Imported with a difference',
        content: list(tools.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`))),
      },
    ],
  };
}
