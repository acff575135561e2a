import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../config/schema.ts';
import type { Home } from '../../store/home.ts';
import { listLive } from '../../store/live.ts';
import type { Log } from '../log.ts';
import { type Observable, observable } from '../observable.ts';
import type { Published } from '../settings/publish.ts';
import type { Supervisor } from './supervisor.ts';

/** How the editor's port stands, across all of its windows. */
export type Listening =
  | { kind: 'off' }
  /** No window holds it just now. */
  | { kind: 'vacant' }
  | { kind: 'held'; url: string; pid: number }
  | { kind: 'blocked'; reason: string };

export type EditorPort = ReturnType<typeof followPort>;

const POLL_MS = 250;
/** Enough for a server to start, and to find the port taken. */
const PATIENCE_MS = 15_000;

export const portOf = (editor?: Config['editor']) => (editor?.listen ? editor.port : undefined);

/** Only a server of this home says that it holds the port, so a stranger's is never taken for ours. */
export function listeningOn(home: Home, port: number | undefined): Listening {
  if (port === undefined) return { kind: 'off' };
  const holder = listLive(home, 'listener').find((each) => each.port === port);
  if (holder) return { kind: 'held', url: holder.url, pid: holder.pid };
  const blocked = listLive(home, 'blocked').find((each) => each.port === port);
  if (!blocked) return { kind: 'vacant' };
  return { kind: 'blocked', reason: `${blocked.reason} Set toolgate.editor.port to a free one.` };
}

/** Keeps this window's server in step with the setting. While that is off, it polls nothing. */
export function followPort(
  home: Home,
  published: Observable<Published | undefined>,
  server: Supervisor,
  log: Log,
) {
  const listening = observable<Listening>({ kind: 'off' });
  let port: number | undefined;
  let isFirst = true;
  let timer: NodeJS.Timeout | undefined;

  function look(): Listening {
    let now: Listening;
    try {
      now = listeningOn(home, port);
    } catch {
      // The views that read the same folder say why it cannot be read.
      now = { kind: 'vacant' };
    }
    if (!isDeepStrictEqual(now, listening.value)) listening.set(now);
    return now;
  }

  const subscription = published.onChange((latest) => {
    const [before, atStart] = [port, isFirst];
    [port, isFirst] = [portOf(latest?.editor), false];
    if (port === before) return;
    clearInterval(timer);
    if (port !== undefined) timer = setInterval(look, POLL_MS).unref();
    look();
    if (!atStart && ['running', 'starting'].includes(server.state.value.kind)) {
      log.info('The settings for listening have changed, so the server restarts.');
      void server.restart();
    } else if (port !== undefined) void server.start();
  });

  return {
    listening: listening as Observable<Listening>,

    /** Where clients are served, also in the moment between two windows. */
    address: () =>
      port === undefined || listening.value.kind === 'blocked'
        ? undefined
        : `http://127.0.0.1:${port}/mcp`,

    /** The URL to hand out. Starts the server if no window listens, and throws if that fails. */
    async url(this: void): Promise<string> {
      if (look().kind === 'vacant') await server.start();
      for (let waited = 0; waited < PATIENCE_MS && look().kind === 'vacant'; waited += POLL_MS)
        await sleep(POLL_MS);
      const now = listening.value;
      if (now.kind === 'held') return now.url;
      if (now.kind === 'blocked') throw new Error(now.reason);
      throw new Error(
        now.kind === 'off' ? 'toolgate.editor.listen is off.' : 'No server listens: see the log.',
      );
    },

    dispose() {
      subscription.dispose();
      clearInterval(timer);
    },
  };
}
