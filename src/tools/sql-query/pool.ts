import { unlessAborted } from '../../contract/abort.ts';
import type { Session } from './session.ts';

/** For each database. Further calls wait their turn. */
const MAX_SESSIONS = 8;
const IDLE_MS = 30_000;

interface Idle {
  database: string;
  /** All that the session was opened with. */
  identity: string;
  session: Session;
  timer: NodeJS.Timeout;
}

export type Pool = ReturnType<typeof openPool>;

export function openPool() {
  const idle = new Set<Idle>();
  const turns = new Map<string, Set<Promise<unknown>>>();
  let closed = false;

  function remove(entry: Idle): Session {
    clearTimeout(entry.timer);
    idle.delete(entry);
    return entry.session;
  }

  return {
    async inTurn<T>(database: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
      const running = turns.get(database) ?? new Set();
      turns.set(database, running);
      while (running.size >= MAX_SESSIONS) await unlessAborted(Promise.race(running), signal);
      const result = work();
      const ended: Promise<unknown> = result.catch(() => {}).then(() => running.delete(ended));
      running.add(ended);
      return result;
    },
    /** A session that was opened under other settings is closed, never used. */
    take(database: string, identity: string): Session | undefined {
      const own = [...idle].filter((entry) => entry.database === database);
      for (const entry of own) if (entry.identity !== identity) remove(entry).close();
      const entry = own.findLast((candidate) => candidate.identity === identity);
      return entry && remove(entry);
    },
    keep(database: string, identity: string, session: Session): void {
      if (closed) return session.close();
      const timer = setTimeout(() => remove(entry).close(), IDLE_MS).unref();
      const entry = { database, identity, session, timer };
      idle.add(entry);
    },
    close(): void {
      closed = true;
      for (const entry of idle) remove(entry).close();
    },
  };
}
