import type { ServerState } from '../../contract/upstream.ts';
import { beatsIn } from '../beats.ts';
import type { Home } from '../home.ts';

/** One copy of a hosted server. `pid` is the Toolgate process that runs it. */
export interface ServerCopy {
  key: string;
  pid: number;
  state: ServerState;
  /** When it came to this state, in milliseconds since the epoch. */
  since: number;
}

const statesIn = (home: Home) => beatsIn<{ copies: ServerCopy[] }>(home.serverStates);

/** The copies that any living process runs, starts, or has failed to start. */
export function listServerCopies(home: Home): ServerCopy[] {
  const notes = statesIn(home).list();
  return notes.flatMap(({ copies }) => copies);
}

let reporters = 0;

/** Keeps one engine's note. `copy` is any object that stands for one; no state removes it. */
export function stateReporter(home: Home) {
  const { pid } = process;
  const replace = statesIn(home).keep(`${pid}-${reporters++}`);
  const copies = new Map<object, ServerCopy>();

  return (copy: object, key: string, state?: ServerState): void => {
    if (state) copies.set(copy, { key, pid, state, since: Date.now() });
    else if (!copies.delete(copy)) return;
    replace(copies.size > 0 ? { copies: [...copies.values()] } : undefined);
  };
}
