import { env, ProgressLocation, window } from 'vscode';
import { notify } from '../notify.ts';
import type { CallOutcome } from '../server/connection.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { Arguments } from './prompts.ts';
import { execute } from './register.ts';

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
  const outcome = await window.withProgress(
    { location: ProgressLocation.Notification, title: `Running ${tool}…`, cancellable: true },
    (_progress, token) => {
      token.onCancellationRequested(() => cancel.abort());
      return server.call(tool, args, cancel.signal).catch((error: unknown) => {
        if (!cancel.signal.aborted) throw error;
      });
    },
  );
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
