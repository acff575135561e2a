import type { ServerState } from '../../contract/upstream.ts';
import { type Home, isAlive } from '../home.ts';
import { BEAT_MS, LAPSE_MS } from '../live.ts';
import { notesIn } from '../notes.ts';

/** One copy of a hosted server. `pid` is the Toolgate process that runs it. */
export interface ServerCopy {
  key: string;
  pid: number;
  state: ServerState;
  /** When it came to this state, in milliseconds since the epoch. */
  since: number;
}

const statesIn = (home: Home) =>
  notesIn<{ pid: number; beat: number; copies: ServerCopy[] }>(
    home.serverStates,
    ({ pid, beat }) => Math.abs(Date.now() - beat) < LAPSE_MS && isAlive(pid),
  );

/** The copies that any living process runs, starts, or has failed to start. */
export function listServerCopies(home: Home): ServerCopy[] {
  const notes = statesIn(home).list();
  return notes.flatMap(({ copies }) => copies);
}

let reporters = 0;

/** Keeps one engine's note. `copy` is any object that stands for one; no state removes it. */
export function stateReporter(home: Home) {
  const { pid } = process;
  const id = `${pid}-${reporters++}`;
  const notes = statesIn(home);
  const copies = new Map<object, ServerCopy>();
  let timer: NodeJS.Timeout | undefined;

  function write(): void {
    clearTimeout(timer);
    try {
      if (copies.size === 0) return notes.remove(id);
      timer = setTimeout(write, BEAT_MS).unref();
      notes.put(id, { pid, beat: Date.now(), copies: [...copies.values()] });
    } catch {
      // The next beat tries again, and a note that stays behind lapses.
    }
  }

  return (copy: object, key: string, state?: ServerState): void => {
    if (state) copies.set(copy, { key, pid, state, since: Date.now() });
    else if (!copies.delete(copy)) return;
    write();
  };
}
