import { hash } from 'node:crypto';
import type { Request } from '../contract/approval.ts';
import { type Home, isAlive } from './home.ts';
import { type Notes, notesIn } from './notes.ts';

/*
 * A call that needs approval leaves a question in the home, and an editor answers with a grant.
 * A grant outlives its question for a while, so an answer that comes late serves the agent's retry.
 */

export interface Question extends Request {
  id: string;
  pid: number;
  client: string;
  tool: string;
  /** Redacted. */
  arguments: unknown;
  /** The same for calls that are the same in every argument. */
  fingerprint: string;
  /** Milliseconds since the epoch. */
  expires: number;
}

export interface Grant {
  kind: keyof typeof LIFETIME_MS;
  /** A question's `fingerprint`, `scope` or `subject`, by kind. */
  covers: string;
  expires: number;
}

/** Past this many waiting calls, more are refused at once. */
export const MAX_QUESTIONS = 50;

const MINUTE_MS = 60_000;
const LIFETIME_MS = { once: 5 * MINUTE_MS, hour: 60 * MINUTE_MS, refusal: MINUTE_MS };

export function questionsIn(home: Home): Notes<Question> {
  return notesIn(home.questions, ({ pid, expires }) => Date.now() < expires && isAlive(pid));
}

export function grantsIn(home: Home) {
  const notes = notesIn<Grant>(home.grants, ({ kind, expires }) => {
    // A clock that is set back must not lengthen a grant.
    const left = expires - Date.now();
    return left > 0 && left <= LIFETIME_MS[kind];
  });
  const idOf = (kind: Grant['kind'], covers: string) => `${kind}-${hash('sha256', covers)}`;

  return {
    list: () => notes.list(),
    give: (kind: Grant['kind'], covers: string) =>
      notes.put(idOf(kind, covers), { kind, covers, expires: Date.now() + LIFETIME_MS[kind] }),
    has: (kind: Grant['kind'], covers: string) => notes.get(idOf(kind, covers)) !== undefined,
    /** Ends a grant. True for the one caller that did so. */
    spend: (kind: Grant['kind'], covers: string) => notes.take(idOf(kind, covers)) !== undefined,
  };
}
