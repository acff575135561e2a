import { commands, window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { inert } from '../../contract/text.ts';
import { notify } from '../notify.ts';
import type { Launch } from '../server/launch.ts';
import type { EditorPort } from '../server/listening.ts';

/** How a client is to reach the server. */
export type Way = { kind: 'stdio'; launch: Launch } | { kind: 'url'; url: string };

/** Asks only while the editor listens. What the client has now comes first. Undefined if cancelled. */
export async function askWay(
  port: EditorPort,
  launch: Launch,
  client: string,
  hasUrl = false,
): Promise<Way | undefined> {
  const stdio: Way = { kind: 'stdio', launch };
  const now = port.listening.value;
  if (now.kind === 'off') return stdio;

  const byCommand = {
    label: '$(terminal) Command',
    description: 'stdio',
    detail: 'The client starts its own server, with the editor open or closed.',
  };
  const byUrl =
    now.kind === 'blocked'
      ? { label: '$(warning) URL', description: 'not available', detail: inert(now.reason) }
      : {
          label: '$(link) URL',
          description: now.kind === 'held' ? inert(now.url) : undefined,
          detail: 'The client gets a token of its own, and is served while a window is open.',
        };
  const choice = await window.showQuickPick(hasUrl ? [byUrl, byCommand] : [byCommand, byUrl], {
    placeHolder: `How ${client} reaches the server`,
  });
  if (choice !== byUrl) return choice && stdio;
  const url = await urlToHandOut(port);
  return url === undefined ? undefined : { kind: 'url', url };
}

/** Tells the user why, if there is none. */
export async function urlToHandOut(port: EditorPort): Promise<string | undefined> {
  try {
    return await port.url();
  } catch (error) {
    notify('Error', `There is no URL to hand out. ${messageOf(error)}`, {
      'Open Settings': () =>
        commands.executeCommand('workbench.action.openSettings', 'toolgate.editor'),
    });
    return undefined;
  }
}
