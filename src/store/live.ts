import { beatsIn } from './beats.ts';
import type { Home } from './home.ts';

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

/** The servers that have a client, or the editor windows that are open. */
export function listLive<Kind extends Role['kind']>(home: Home, kind: Kind): Live<Kind>[] {
  const all = beatsIn<Role>(home.live).list();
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
  const id = part ? `${process.pid}-${part}` : String(process.pid);
  const replace = beatsIn<Role>(home.live).keep(id);
  return { announce: replace, withdraw: () => replace() };
}
