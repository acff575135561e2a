import { window } from 'vscode';
import { messageOf } from '../contract/failure.ts';
import { inert, oneLine } from '../contract/text.ts';
import type { CommandId } from './commands/table.ts';

type Severity = 'Information' | 'Warning' | 'Error';

interface Link {
  command: CommandId;
  argument: unknown;
}

/** The editor cuts a message at 1,000 characters. */
const MAX_LENGTH = 980;

/**
 * Every notification goes through here, so that no quoted text can become a link. It does not wait
 * for the user: `actions` maps each button to what it does, and one that fails says why. `whole` is
 * a command that shows what the message leaves out: as a link, it leaves the notification open.
 */
export function notify(
  severity: Severity,
  message: string,
  actions: Record<string, () => unknown> = {},
  whole?: Link,
): void {
  async function act(choice: string | undefined): Promise<void> {
    try {
      if (choice) await actions[choice]?.();
    } catch (error) {
      notify('Error', messageOf(error));
    }
  }
  // A window that is closing rejects every message, so one about that would never end.
  const ignore = () => {};
  window[`show${severity}Message`](textOf(message, whole), ...Object.keys(actions)).then(
    act,
    ignore,
  );
}

function textOf(message: string, whole: Link | undefined): string {
  const text = inert(oneLine(message, MAX_LENGTH));
  if (!whole) return oneLine(text, MAX_LENGTH);
  const query = encodeURIComponent(JSON.stringify([whole.argument]));
  // The first pair of brackets closes any that the message left open, which would join the link.
  const link = ` […] [Show all](command:${whole.command}?${query})`;
  return oneLine(text, MAX_LENGTH - link.length).replace(/…$/, '') + link;
}
