import { window } from 'vscode';
import { inert, oneLine } from '../contract/text.ts';
import type { CommandId } from './commands/table.ts';

type Severity = 'Information' | 'Warning' | 'Error';

/** The editor cuts a message at 1,000 characters. */
const MAX_LENGTH = 980;

/**
 * Every notification goes through here, so that no quoted text can become a link. It does not wait
 * for the user: `actions` maps each button to what it does. `whole` is a command that shows
 * what the message leaves out: as a link, it leaves the notification open.
 */
export function notify(
  severity: Severity,
  message: string,
  actions: Record<string, () => unknown> = {},
  whole?: { command: CommandId; argument: unknown },
): void {
  // The first pair of brackets closes any that the message left open, which would join the link.
  const link = whole
    ? ` […] [Show all](command:${whole.command}?${encodeURIComponent(JSON.stringify([whole.argument]))})`
    : '';
  const text = oneLine(inert(oneLine(message, MAX_LENGTH)), MAX_LENGTH - link.length);
  const shown = link ? text.replace(/…$/, '') + link : text;
  void window[`show${severity}Message`](shown, ...Object.keys(actions)).then(
    (choice) => choice && actions[choice]?.(),
  );
}
