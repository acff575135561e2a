import type { Fields } from '../contract/peer.ts';
import type { CallEnd, CallStart } from '../store/audit/record.ts';

/** A call as metrics and traces see it. It has neither arguments nor a result. */
export interface Observed extends Pick<CallStart, 'request_id' | 'parent_id' | 'caller'> {
  /** The request's `_meta`. */
  meta?: Fields;
  /** The MCP method. */
  method: string;
  /** Absent unless there is such a tool, since any other name is a caller's own text. */
  tool?: string;
  /** By `performance.now`. */
  started: number;
}

export type Ending = Pick<CallEnd, 'status' | 'duration_ms' | 'cache'>;

/** Is told of each call's start, and returns the function to tell of its end. Neither may throw. */
export type Observer = (call: Observed) => (ending: Ending) => void;
