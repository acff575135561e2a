import { type Home, isAlive } from './home.ts';
import { notesIn } from './notes.ts';

/** A client over HTTP. `token` is the name of its token. */
export interface Visitor {
  client?: string;
  token?: string;
  since: number;
}

export type Role =
  /** `client` is the name that it gave itself. `since` is in milliseconds since the epoch. */
  | { kind: 'server'; client: string; since: number }
  /** One window. `focusedAt` is when the user last came to it. */
  | { kind: 'editor'; focusedAt: number }
  /** A window's server that holds the editor's port. */
  | { kind: 'listener'; port: number; url: string; visitors: Visitor[] }
  /** One that cannot have the port, which no other window holds. */
  | { kind: 'blocked'; port: number; reason: string };

export type Live<Kind extends Role['kind']> = Extract<Role, { kind: Kind }> & { pid: number };

export const BEAT_MS = 20_000;
/** A process id alone proves little: after a crash, another program may come to have it. */
export const LAPSE_MS = 3 * BEAT_MS;

const liveIn = (home: Home) =>
  notesIn<Role & { pid: number; beat: number }>(
    home.live,
    ({ pid, beat }) => Math.abs(Date.now() - beat) < LAPSE_MS && isAlive(pid),
  );

/** The servers that have a client, or the editor windows that are open. */
export function listLive<Kind extends Role['kind']>(home: Home, kind: Kind): Live<Kind>[] {
  const all = liveIn(home).list();
  return all.filter((entry) => entry.kind === kind) as unknown as Live<Kind>[];
}

export interface Presence {
  announce(role: Role): void;
  withdraw(): void;
}

/**
 * This process's entry, or with `part` a further one. A home that cannot be written is left for the
 * first call to report.
 */
export function presenceIn(home: Home, part?: string): Presence {
  const { pid } = process;
  const id = part ? `${pid}-${part}` : String(pid);
  const notes = liveIn(home);
  let timer: NodeJS.Timeout | undefined;

  function replace(role?: Role): void {
    clearTimeout(timer);
    if (role) timer = setTimeout(replace, BEAT_MS, role).unref();
    try {
      if (role) notes.put(id, { ...role, pid, beat: Date.now() });
      else notes.remove(id);
    } catch {
      // The next beat tries again, and an entry that stays behind lapses.
    }
  }

  return { announce: replace, withdraw: () => replace() };
}
