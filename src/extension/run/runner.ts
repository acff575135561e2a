import { env, type Progress, ProgressLocation, window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { inert, oneLine } from '../../contract/text.ts';
import type { Arguments, Ending } from '../../webview/run/protocol.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import type { CallOutcome } from '../server/connection.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { History } from './history.ts';
import { endingOf, type Finished } from './result.ts';

/** A call that ends this soon shows no progress, which would only flicker. */
const QUICK_MS = 400;

type Failed = Extract<CallOutcome, { kind: 'failure' }>;
export type Run = Ending & (({ kind: 'result' } & Finished) | Failed | { kind: 'cancelled' });

export interface Watcher {
  cancel?: AbortController;
  onProgress?(message: string): void;
}

/** Makes one call and notes it in the history. Its outcome is the caller's to show. */
export type Runner = (tool: string, args: Arguments, watcher?: Watcher) => Promise<Run>;

export function runner(server: ManagedServer, history: History): Runner {
  async function call(tool: string, args: Arguments, watcher: Required<Watcher>): Promise<Run> {
    const { signal } = watcher.cancel;
    try {
      const outcome = await server.call(tool, args, signal, (text) => watcher.onProgress(text));
      if (outcome.kind === 'failure') return failed(outcome);
      const finished = { ...outcome, tool, arguments: args };
      return { ...finished, ...endingOf(finished) };
    } catch (error) {
      if (signal.aborted) return { kind: 'cancelled', tone: 'muted', line: 'Cancelled' };
      return failed({ kind: 'failure', text: messageOf(error), facts: {} });
    }
  }

  return async (tool, args, watcher = {}) => {
    const { cancel = new AbortController() } = watcher;
    let message: string | undefined;
    let notification: Progress<{ message?: string }> | undefined;
    const running = call(tool, args, {
      cancel,
      onProgress(text) {
        watcher.onProgress?.(oneLine(text));
        message = inert(oneLine(text));
        notification?.report({ message });
      },
    });

    // Also for a run from the form, whose tab may be closed before the call ends.
    const slow = setTimeout(() => {
      const title = `Running ${inert(oneLine(tool))}`;
      const options = { location: ProgressLocation.Notification, title, cancellable: true };
      void window.withProgress(options, (progress, token) => {
        notification = progress;
        progress.report({ message });
        token.onCancellationRequested(() => cancel.abort());
        return running;
      });
    }, QUICK_MS);

    const run = await running;
    clearTimeout(slow);
    await history.add(tool, args, run);
    return run;
  };
}

function failed(failure: Failed): Run {
  return { ...failure, tone: 'bad', line: /^[A-Z_]+(?=:)/.exec(failure.text)?.[0] ?? 'FAILED' };
}

export function showFailure({ text, facts: { remedy } }: Failed): void {
  const openSettings = (key?: string) => () => execute('toolgate.openSettings', key);

  if (typeof remedy === 'string') {
    notify('Warning', text, {
      'Open Allow Rules': openSettings('network.allow'),
      'Copy Rule': () => env.clipboard.writeText(remedy),
    });
  } else if (/^(DENIED|RATE_LIMITED|CONFIG):/.test(text)) {
    notify('Warning', text, { 'Open Settings': openSettings() });
  } else {
    notify('Error', text);
  }
}
