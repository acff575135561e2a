import type { Headers, HttpResponse } from './message.ts';

/** One socket, lent to one request at a time, whichever protocol it speaks. */
export interface Connection {
  protocol: NonNullable<HttpResponse['protocol']>;
  /** Whether it can take another request. */
  isOpen(): boolean;
  /** Returns a function that lets the body flow again after `onData` asked for a pause. */
  send(request: Outgoing, receiver: Receiver): () => void;
  destroy(): void;
}

export interface Outgoing {
  method: string;
  path: string;
  headers: Headers;
  body?: Buffer;
}

/** Each response ends in one call of `onEnd` or `onError`. */
export interface Receiver {
  onHead(status: number, fields: Record<string, string | string[] | undefined>): void;
  /** False asks for a pause. */
  onData(chunk: Buffer): boolean;
  onEnd(): void;
  onError(error: Error): void;
}

export const IDLE_MS = 30_000;

/** The code of an error for a request of which no byte was written. */
export const UNSENT = 'ERR_UNSENT';

export function closedEarly(code = 'ECONNRESET'): Error {
  return Object.assign(new Error('other side closed'), { code });
}
