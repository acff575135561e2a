import { messageOf } from '../../contract/failure.ts';
import { formatCount, formatDuration } from '../../contract/text.ts';
import type { Log } from '../log.ts';
import { type Observable, observable } from '../observable.ts';
import { serial } from '../serial.ts';
import type { Connection } from './connection.ts';

export type ServerState =
  | { kind: 'stopped' }
  | { kind: 'starting' }
  | { kind: 'running'; connection: Connection }
  /** It went down, and will be started again after a pause. */
  | { kind: 'recovering'; reason: string }
  /** It went down too often. Only the user starts it again. */
  | { kind: 'failed'; reason: string };

/** Each method resolves with the state that it led to, and never rejects. */
export interface Supervisor {
  state: Observable<ServerState>;
  /** Does nothing if the server is running. */
  start(): Promise<ServerState>;
  stop(): Promise<ServerState>;
  /** One restart runs, and at most one waits: it stands for all that are asked for meanwhile. */
  restart(): Promise<ServerState>;
}

export interface Backoff {
  /** The pause after each failure in a row. One failure more, and the server stays down. */
  pausesMs: readonly number[];
  /** A run this long ends a row of failures. */
  stableMs: number;
}

const BACKOFF: Backoff = { pausesMs: [250, 1000, 2000, 5000], stableMs: 30_000 };

/** Keeps at most one server process alive. Every change of state happens in turn. */
export function supervise(
  connect: (signal: AbortSignal) => Promise<Connection>,
  log: Log,
  backoff = BACKOFF,
): Supervisor {
  const state = observable<ServerState>({ kind: 'stopped' });
  const inTurn = serial();
  let failures = 0;
  let retry: NodeJS.Timeout | undefined;
  let waitingRestart: Promise<ServerState> | undefined;
  /** A stop aborts this, and with it every start that was asked for before. */
  let wanted = new AbortController();

  function enter(next: ServerState): ServerState {
    clearTimeout(retry);
    state.set(next);
    return next;
  }

  async function bringUp(signal: AbortSignal): Promise<ServerState> {
    if (signal.aborted || state.value.kind === 'running') return state.value;
    if (state.value.kind !== 'recovering') failures = 0;
    enter({ kind: 'starting' });
    try {
      const connection = await connect(signal);
      const running = enter({ kind: 'running', connection });
      const since = performance.now();
      void connection.ended.then((how) => {
        if (state.value !== running) return;
        if (performance.now() - since >= backoff.stableMs) failures = 0;
        recover(how);
      });
      return running;
    } catch (error) {
      return signal.aborted ? enter({ kind: 'stopped' }) : recover(messageOf(error));
    }
  }

  function recover(how: string): ServerState {
    const pause = backoff.pausesMs[failures++];
    if (pause === undefined) {
      const reason = `The server ${how}, and stays down after ${formatCount(failures, 'failure')} in a row.`;
      log.error(reason);
      return enter({ kind: 'failed', reason });
    }
    log.warn(`The server ${how}. Starting it again in ${formatDuration(pause)}.`);
    const recovering = enter({ kind: 'recovering', reason: `The server ${how}.` });
    retry = setTimeout(() => void start(), pause);
    return recovering;
  }

  async function takeDown(): Promise<ServerState> {
    const before = state.value;
    const stopped = enter({ kind: 'stopped' });
    if (before.kind === 'running') {
      await before.connection.end();
      log.info('The server has stopped.');
    }
    return stopped;
  }

  function start(): Promise<ServerState> {
    const { signal } = wanted;
    return inTurn(() => bringUp(signal));
  }

  return {
    state,
    start,
    stop() {
      wanted.abort();
      wanted = new AbortController();
      waitingRestart = undefined;
      return inTurn(takeDown);
    },
    restart() {
      const { signal } = wanted;
      waitingRestart ??= inTurn(async () => {
        if (!signal.aborted) waitingRestart = undefined;
        await takeDown();
        return bringUp(signal);
      });
      return waitingRestart;
    },
  };
}
