import { existsSync } from 'node:fs';
import { commands, Uri, window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { recordIn } from '../../schema/json-value.ts';
import { serverLogPath } from '../../store/servers/logs.ts';
import { requestRestart } from '../../store/servers/restarts.ts';
import { listServerCopies } from '../../store/servers/states.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import { editMap } from '../settings/edit-map.ts';
import type { Row } from '../views/row.ts';
import { type Given, keyOf, type Parts, serversOf, typedKeys } from './parts.ts';

/** Starts a server in the editor's own process, so that every client has its list. */
export async function start(parts: Parts, key: string): Promise<void> {
  const state = await parts.server.start();
  if (state.kind !== 'running') return;
  const problem = await state.connection.startHosted(key).then(() => undefined, messageOf);
  await parts.server.refreshStatus();

  const own = listServerCopies(parts.home).find(
    (copy) => copy.key === key && copy.pid === state.connection.pid,
  );
  const reason = own?.state.kind === 'failed' ? own.state.reason : problem;
  const setting = serversOf(parts)[key];
  if (own?.state.kind === 'signInNeeded') {
    notify('Information', `${key} needs you to sign in.`, {
      'Sign In': () => execute('toolgate.signIn', key),
    });
  } else if (reason && setting && !setting.disabled) {
    notify('Error', `${key} did not start: ${reason}`, {
      'Show Log': () => execute('toolgate.showHostedLog', key),
    });
  }
}

export async function restart(parts: Parts, given: Given): Promise<void> {
  const servers = serversOf(parts);
  const enabled = Object.keys(servers).filter((key) => !servers[key]?.disabled);
  const key = await keyOf(given, enabled, 'restart');
  if (key === undefined) return;
  requestRestart(parts.home, key);
  await start(parts, key);
}

export async function showLog(parts: Parts, given: Given): Promise<void> {
  const key = await keyOf(given, typedKeys(parts), 'see the log of');
  if (key === undefined) return;
  const path = serverLogPath(parts.home, key);
  if (!existsSync(path)) return notify('Information', `${key} has logged nothing yet.`);
  await window.showTextDocument(Uri.file(path));
  await commands.executeCommand('cursorBottom');
}

export async function edit(parts: Parts, given: Given): Promise<void> {
  const key = await keyOf(given, typedKeys(parts), 'edit');
  if (key === undefined) return;
  const { openDefinition } = await import('../own-tools/open.ts');
  await openDefinition({ place: ['servers', key] });
}

export function setEnabled(parts: Parts, key: string, on: boolean): Promise<void> {
  return editMap(parts, 'servers', (servers) => {
    if (!Object.hasOwn(servers, key)) return servers;
    const { disabled: _was, ...setting } = recordIn(servers[key]);
    return { ...servers, [key]: on ? setting : { ...setting, disabled: true } };
  });
}

export async function switchServer(parts: Parts, given: Given): Promise<void> {
  const key = await keyOf(given, typedKeys(parts), 'enable or disable');
  if (key === undefined) return;
  const { disabled } = recordIn(recordIn(parts.settings.typed('servers'))[key]);
  await setEnabled(parts, key, disabled === true);
}

/** The checkbox of a server or of a tool. */
export async function toggle(parts: Parts, row: Row, on: boolean): Promise<void> {
  if (row.subject?.kind !== 'hosted') return parts.sidebar.switchTool(row, on);
  const { key } = row.subject;
  try {
    await setEnabled(parts, key, on);
  } catch (error) {
    notify('Error', `${key} is still ${on ? 'disabled' : 'enabled'}: ${messageOf(error)}`);
    // Nothing has changed, but the checkbox has to be redrawn.
    await parts.settings.publish();
  }
}
