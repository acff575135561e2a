import { env, ProgressLocation, window } from 'vscode';
import { notify } from '../notify.ts';
import type { CallOutcome } from '../server/connection.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { Arguments } from './prompts.ts';
import { execute } from './register.ts';

/** A call that ends this soon shows no progress, which would only flicker. */
const QUICK_MS = 400;

/**
 * Makes one call through the managed server, with progress and a way to cancel. A failure is shown
 * here. The result, if there is one, is the caller's to show.
 */
export async function runTool(
  server: ManagedServer,
  tool: string,
  args: Arguments,
): Promise<Record<string, unknown> | undefined> {
  const cancel = new AbortController();
  const call = server.call(tool, args, cancel.signal).catch((error: unknown) => {
    if (!cancel.signal.aborted) throw error;
  });
  const slow = setTimeout(() => {
    const title = `Running ${tool}…`;
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    void window.withProgress(options, (_progress, token) => {
      token.onCancellationRequested(() => cancel.abort());
      return Promise.allSettled([call]);
    });
  }, QUICK_MS);

  const outcome = await call.finally(() => clearTimeout(slow));
  if (outcome?.kind === 'failure') showFailure(outcome);
  return outcome?.kind === 'result' ? outcome.value : undefined;
}

function showFailure({ text, facts: { remedy } }: CallOutcome & { kind: 'failure' }): void {
  const openSettings = (key?: string) => () => execute('toolgate.openSettings', key);

  if (typeof remedy === 'string') {
    notify('Warning', text, {
      'Open Allowlist': openSettings('network.allow'),
      'Copy Rule': () => env.clipboard.writeText(remedy),
    });
  } else if (/^(DENIED|RATE_LIMITED|CONFIG):/.test(text)) {
    notify('Warning', text, { 'Open Settings': openSettings() });
  } else {
    notify('Error', text);
  }
}
