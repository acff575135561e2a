import type { FailureCode } from '../../contract/failure.ts';
import type { Decision } from '../../policy/decide.ts';

export const AUDIT_VERSION = 1;

export type CacheOutcome = 'hit' | 'miss' | 'revalidated' | 'bypass';

/** Written before a call has any effect. */
export interface CallStart {
  /** ISO 8601, UTC. */
  time: string;
  request_id: string;
  /** As the client named itself: a label, not an identity. */
  client: string;
  /** The name of the token that the call came with. */
  caller?: string;
  tool_name: string;
  /** The `request_id` of the workflow that this call is a step of. */
  parent_id?: string;
  arguments: unknown;
}

/** What a call learns as it runs. */
export interface CallFacts extends Partial<Decision> {
  /** The last place decided on: a URL with no query, or `tcp://host:port`. */
  target?: string;
  /** What was to be done there: an HTTP method, `probe` or `send`. */
  access?: string;
  /** What the target's name resolved to, if it was looked up. */
  addresses?: string[];
  /** How the user answered, if the call needed approval. */
  approval?: 'once' | 'hour' | 'refused' | 'unanswered';
  /** Time spent waiting for that answer. It is not part of `duration_ms`. */
  waited_ms?: number;
  cache?: CacheOutcome;
  /** The name of the secret that the call asked for. */
  secret?: string;
  /** One line on the result, or the failure's message. */
  summary?: string;
}

export interface CallEnd extends CallFacts {
  status: 'OK' | FailureCode;
  duration_ms: number;
}

export type AuditLine = { v: number; request_id: string } & (
  | ({ event: 'start' } & CallStart)
  | ({ event: 'end' } & CallEnd)
);

/** A start record joined with its end record. */
export interface AuditedCall extends CallStart, CallFacts {
  /** `UNKNOWN` if the process died before the call ended. */
  status: CallEnd['status'] | 'RUNNING' | 'UNKNOWN';
  duration_ms: number | null;
  pid: number;
}

export function newestFirst(a: AuditedCall, b: AuditedCall): number {
  return Number(a.time < b.time) - Number(a.time > b.time);
}
