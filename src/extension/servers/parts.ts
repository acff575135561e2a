import { window } from 'vscode';
import type { ServerSetting } from '../../config/servers.ts';
import { inert, oneLine } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { Home } from '../../store/home.ts';
import type { ClientRoster } from '../clients/roster.ts';
import { notify } from '../notify.ts';
import type { StoredValues } from '../secrets/stored-values.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Sidebar } from '../views/sidebar.ts';
import type { RowHandle } from '../views/tree.ts';

export interface Parts {
  /** The server in the extension's own directory. */
  bundled: string;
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

export const recordIn = (setting: unknown) => (isRecord(setting) ? setting : {});

/** The servers in force, which are none while the settings are invalid. */
export function serversOf({ settings }: Parts): Record<string, ServerSetting> {
  return settings.published.value?.config?.servers ?? {};
}

/** Edits a setting that is a map, and takes it out of the file once it is empty. */
export function editMap(
  { settings }: Parts,
  key: string,
  edit: (map: Record<string, unknown>) => Record<string, unknown>,
): Promise<void> {
  return settings.update(key, (typed) => {
    const edited = edit(recordIn(typed));
    return Object.keys(edited).length > 0 ? edited : undefined;
  });
}

/** The key that a command was given, or else the one that the user picks of `keys`. */
export async function keyOf(given: Given, keys: string[], purpose: string) {
  const subject = typeof given === 'object' ? given?.row?.subject : undefined;
  if (subject?.kind === 'hosted') return subject.key;
  if (typeof given === 'string' && keys.includes(given)) return given;
  if (keys.length === 0) {
    notify('Information', `There is no hosted server to ${purpose}.`);
    return undefined;
  }
  const items = keys.map((key) => ({ label: inert(oneLine(key)), key }));
  return (await window.showQuickPick(items, { placeHolder: `The server to ${purpose}` }))?.key;
}
