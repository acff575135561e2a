import { window } from 'vscode';
import type { ServerSetting } from '../../config/servers.ts';
import { inert, oneLine } from '../../contract/text.ts';
import { recordIn } from '../../schema/json-value.ts';
import type { Home } from '../../store/home.ts';
import type { ClientRoster } from '../clients/roster.ts';
import { notify } from '../notify.ts';
import type { StoredValues } from '../secrets/stored-values.ts';
import type { Cli } from '../server/cli.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Sidebar } from '../views/sidebar.ts';
import type { RowHandle } from '../views/tree.ts';

export interface Parts {
  cli: Cli;
  clients: ClientRoster;
  home: Home;
  roots(this: void): string[];
  secrets: StoredValues;
  server: ManagedServer;
  settings: EditorSettings;
  sidebar: Sidebar;
}

/** What a command is given: a row, a key, or from the palette nothing. */
export type Given = RowHandle | string | undefined;

/** The servers in force, which are none while the settings are invalid. */
export function serversOf({ settings }: Parts): Record<string, ServerSetting> {
  return settings.published.value?.config?.servers ?? {};
}

/** Of every server as it was typed, so that one in invalid settings can still be mended. */
export function typedKeys({ settings }: Parts): string[] {
  return Object.keys(recordIn(settings.typed('servers')));
}

/** The server, and perhaps its tool, of the row that a command was given. */
export function subjectOf(given: Given) {
  const subject = typeof given === 'string' ? undefined : given?.row?.subject;
  return subject?.kind === 'hosted' ? subject : undefined;
}

/** The key that a command was given, or else the one that the user picks of `keys`. */
export async function keyOf(given: Given, keys: string[], purpose: string) {
  const subject = subjectOf(given);
  if (subject) return subject.key;
  if (typeof given === 'string' && keys.includes(given)) return given;
  if (keys.length === 0) {
    notify('Information', `There is no hosted server to ${purpose}.`);
    return undefined;
  }
  const items = keys.map((key) => ({ label: inert(oneLine(key)), key }));
  return (await window.showQuickPick(items, { placeHolder: `The server to ${purpose}` }))?.key;
}
