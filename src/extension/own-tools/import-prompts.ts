import { Uri, window } from 'vscode';
import type { ImportOutcome } from '../../authoring/imported.ts';
import { dotted, inert, oneLine } from '../../contract/text.ts';
import { parseUrl, problemOf } from '../commands/inputs.ts';
import { type Parts } from './parts.ts';

export const TITLE = 'Import Tools';
const BOX = { title: TITLE, ignoreFocusOut: true };
const shown = (text: string) => inert(oneLine(text));

/** Takes the file in the active tab if it is one to import, and otherwise asks. */
export async function askSource({ roots }: Parts): Promise<Uri | undefined> {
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
export async function askAddress({ servers, hostVariables = [] }: ImportOutcome) {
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
      validateInput: (typed) => problemOf(parseUrl(typed)),
    }));
  if (url === undefined) return undefined;
  return url === servers[0] ? [] : [`--server=${url.trim()}`];
}

export function askTools({ tools, skipped }: ImportOutcome) {
  const items = tools.map((tool) => ({
    ...tool,
    label: tool.name,
    description: shown(tool.request),
    detail: tool.summary === tool.request ? undefined : shown(tool.summary),
  }));
  return window.showQuickPick(items, {
    ...BOX,
    title: dotted(TITLE, skipped.length > 0 && `${skipped.length} cannot be imported`),
    placeHolder: 'The requests to make tools of. Agents choose better among few.',
    canPickMany: true,
    matchOnDescription: true,
    matchOnDetail: true,
  });
}

/** Some documents, such as GitHub's, do not say how to sign in. */
export async function askSecret({ settings }: Parts): Promise<string[] | undefined> {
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
  const choice = await window.showQuickPick([{ label: 'No secret', flags: [] }, ...items], options);
  return choice?.flags;
}
