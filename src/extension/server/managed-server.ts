import { messageOf } from '../../contract/failure.ts';
import type { ServerStatus } from '../../contract/messages.ts';
import type { Log } from '../log.ts';
import { type Observable, observable } from '../observable.ts';
import type { CallOutcome } from './connection.ts';
import type { Launch } from './launch.ts';
import { type Supervisor, supervise } from './supervisor.ts';

/** The editor's own copy of the server. */
export interface ManagedServer extends Supervisor {
  /** What the server last said of itself. It is kept while the server is down. */
  status: Observable<ServerStatus | undefined>;
  refreshStatus(): Promise<void>;
  /** Starts the server if it is down. A call is never sent twice. */
  call(
    tool: string,
    args: Record<string, unknown>,
    signal: AbortSignal,
    onProgress?: (message: string) => void,
  ): Promise<CallOutcome>;
}

export function manageServer(currentLaunch: () => Promise<Launch>, log: Log): ManagedServer {
  const status = observable<ServerStatus | undefined>(undefined);

  const supervisor = supervise(async (signal) => {
    const launch = await currentLaunch();
    const { connect } = await import('./connection.ts');
    log.info(`Starting the server: ${[launch.command, ...launch.args].join(' ')}`);
    return connect(launch, { log, signal, onToolsChanged: () => void refreshStatus() });
  }, log);
  supervisor.state.onChange(() => void refreshStatus());

  async function refreshStatus(): Promise<void> {
    const state = supervisor.state.value;
    if (state.kind !== 'running') return;
    try {
      status.set(await state.connection.status());
    } catch (error) {
      if (state === supervisor.state.value) log.warn(`No status came: ${messageOf(error)}`);
    }
  }

  return {
    ...supervisor,
    status,
    refreshStatus,
    async call(tool, args, signal, onProgress) {
      const state = await supervisor.start();
      if (state.kind !== 'running') {
        const reason = 'reason' in state ? state.reason : 'The server was stopped.';
        throw new Error(`${reason} The call was not sent.`);
      }
      return state.connection.call(tool, args, signal, onProgress).catch((error: unknown) => {
        if (state === supervisor.state.value) throw error;
        throw new Error('The server ended during the call. Its outcome is unknown.');
      });
    },
  };
}
