import type { RequestId } from '@modelcontextprotocol/server';
import { errorReply } from '../json-rpc.ts';
import { SERVER_ERROR } from '../replies.ts';

/** An HTTP request that is turned away before it reaches a server. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    private readonly more: { code?: number; data?: unknown; headers?: Record<string, string> } = {},
  ) {
    super(message);
  }

  get headers(): Record<string, string> {
    return this.more.headers ?? {};
  }

  reply(id: RequestId | null = null): object {
    const { code = SERVER_ERROR, data } = this.more;
    return errorReply(id, code, this.message, data);
  }
}

export const unavailable = (message: string) =>
  new Refusal(503, message, { headers: { 'retry-after': '5' } });
