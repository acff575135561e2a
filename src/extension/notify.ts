import { window } from 'vscode';
import { inert, oneLine } from '../contract/text.ts';

type Severity = 'Information' | 'Warning' | 'Error';

const MAX_LENGTH = 900;

/**
 * Every notification goes through here, so that no quoted text can become a link. It does not wait
 * for the user: `actions` maps each button to what it does.
 */
export function notify(
  severity: Severity,
  message: string,
  actions: Record<string, () => unknown> = {},
): void {
  const text = inert(oneLine(message, MAX_LENGTH));
  void window[`show${severity}Message`](text, ...Object.keys(actions)).then(
    (choice) => choice && actions[choice]?.(),
  );
}
