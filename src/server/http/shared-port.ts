import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { defaultConfig } from '../../config/parse.ts';
import { codeOf, messageOf } from '../../contract/failure.ts';
import { createEngine } from '../../engine/engine.ts';
import type { Log } from '../../engine/log.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { listLive, presenceIn, type Role } from '../../store/live.ts';
import { openTokens } from '../../store/tokens.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';
import { accessFor } from './access.ts';
import { type Listener, listen } from './listener.ts';

interface Options {
  home: Home;
  port: number;
  log: Log;
  onError: (error: unknown) => void;
}

const HOST = '127.0.0.1';
const TICK_MS = 500;
/** A window that has just taken the port needs a moment to say so. */
const MISSES_BEFORE_REPORT = 4;

/**
 * Listens on a port that the servers of all windows want. The system gives it to one, and the others
 * keep asking, so there is no election and no lock to go stale.
 */
export async function sharePort({ home, port, log, onError }: Options) {
  const settings = await openConfigFile(home).read();
  const limits = (settings.ok ? settings.value.config : defaultConfig()).serve;
  // Not the window's engine: its folders bring files, tools and working directories, which would
  // change under a client whenever another window took over.
  const engine = createEngine({ home, tools: BUILT_IN_TOOLS, log, env: process.env });
  const presence = presenceIn(home, 'port');
  let listener: Listener | undefined;
  let said: Role | undefined;
  let misses = 0;
  let isClosed = false;

  const holder = () => listLive(home, 'listener').find((each) => each.port === port);

  function say(role?: Role): void {
    if (isClosed || isDeepStrictEqual(role, said)) return;
    said = role;
    if (role?.kind === 'blocked') log('warn', role.reason);
    if (role) presence.announce(role);
    else presence.withdraw();
  }

  async function beforeRetry(error: unknown): Promise<void> {
    misses = holder() ? 0 : misses + 1;
    const reason =
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is held by another program or another editor.`
        : `Port ${port} cannot be used: ${messageOf(error)}.`;
    say(misses < MISSES_BEFORE_REPORT ? undefined : { kind: 'blocked', port, reason });
    do await sleep(TICK_MS, undefined, { ref: false });
    while (
      // A server on its way out must not take the port from those that stay.
      isClosed
    );
  }

  async function hold(): Promise<void> {
    const access = accessFor({ host: HOST, auth: true }, { allowedHosts: [], allowedOrigins: [] });
    const parts = { access, limits, engine, tokens: openTokens(home), onError };
    listener = await listen({ ...parts, host: HOST, port, adopts: true, beforeRetry });
    const { url, visitors } = listener;
    log('info', `listening on ${url}`, { url });
    const report = () => say({ kind: 'listener', port, url, visitors: visitors() });
    report();
    setInterval(() => {
      // An entry lapses while the machine sleeps, and the others would then take us for a stranger.
      if (!holder()) said = undefined;
      report();
    }, TICK_MS).unref();
  }
  hold().catch(onError);

  return {
    /** Frees the port at once, and cancels the calls that run. */
    async close(): Promise<void> {
      say(undefined);
      isClosed = true;
      await listener?.drain(AbortSignal.abort());
      await engine.close();
    },
  };
}
