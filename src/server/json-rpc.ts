import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  ProtocolErrorCode,
  type RequestId,
} from '@modelcontextprotocol/server';
import { isTooDeep, TOO_DEEP } from '../contract/nesting.ts';
import { isRecord } from '../schema/json-schema.ts';
import { recordIn } from '../schema/json-value.ts';

export type Incoming =
  | { kind: 'request'; message: JSONRPCRequest }
  /** A notification, or the answer to a request of ours. */
  | { kind: 'unanswered'; message: JSONRPCMessage }
  | { kind: 'invalid'; reply: object };

/** Takes a message's reply, or nothing if it will get none. */
export type Answer = (reply?: object) => void;

const MAX_BATCH = 1000;
const BATCH_REVISION = '2025-03-26';

export function errorReply(id: RequestId | null, code: number, message: string, data?: unknown) {
  return { jsonrpc: '2.0', id, error: { code, message, data } };
}

export const invalidRequest = (id: RequestId | null, reason: string) =>
  errorReply(id, ProtocolErrorCode.InvalidRequest, 'Invalid Request', reason);

export const parseError = (hint: string) =>
  errorReply(null, ProtocolErrorCode.ParseError, 'Parse error', hint);

const invalidParams = (id: RequestId | null, reason: string) =>
  errorReply(id, ProtocolErrorCode.InvalidParams, 'Invalid params', reason);

export function isRequestId(id: unknown): id is RequestId {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

/** The SDK drops whatever is not exactly JSON-RPC without a word, so mend it or answer it here. */
export function classify(value: unknown): Incoming {
  const { jsonrpc = '2.0', id, method, params } = recordIn(value);
  const invalid = (reason: string, refuse = invalidRequest): Incoming => ({
    kind: 'invalid',
    reply: refuse(isRequestId(id) ? id : null, reason),
  });

  if (!isRecord(value)) return invalid('A request is a JSON object.');
  if (method === undefined && ('result' in value || 'error' in value)) {
    return { kind: 'unanswered', message: { ...value, jsonrpc: '2.0' } as JSONRPCMessage };
  }
  if (jsonrpc !== '2.0') return invalid('jsonrpc must be "2.0".');
  if (typeof method !== 'string') return invalid('method must be a string.');

  const body = { jsonrpc, method, ...(isRecord(params) && { params }) } as const;
  if (id === undefined) return { kind: 'unanswered', message: body };
  if (!isRequestId(id)) return invalid('id must be a string or an integer.');

  const message = { id, ...body };
  // JSON-RPC libraries send an empty list when there are no parameters.
  const hasNone = params == null || (Array.isArray(params) && params.length === 0);
  if (hasNone) return { kind: 'request', message };
  if (!isRecord(params)) return invalid('params must be an object.', invalidParams);
  // A tool's arguments are refused on the call path, which audits that.
  if (isTooDeep(method === 'tools/call' ? params._meta : params))
    return invalid(`params is ${TOO_DEEP}.`, invalidParams);
  if ('_meta' in params && !isJSONRPCRequest(message)) {
    return invalid('params._meta is malformed.', invalidParams);
  }
  return { kind: 'request', message };
}

/** Why a batch is refused, if it is. `revision` is the one that the client opened with, if any. */
export function batchProblem(values: unknown[], revision: unknown): string | undefined {
  if (revision !== undefined && revision !== BATCH_REVISION) {
    return `Of MCP's revisions only ${BATCH_REVISION} has batches. Send one request at a time.`;
  }
  const fits = values.length > 0 && values.length <= MAX_BATCH;
  return fits ? undefined : `A batch holds 1 to ${MAX_BATCH} messages.`;
}

/** Hands each message of a batch to `receive`, and answers once, with their replies in order. */
export function gatherReplies(
  values: unknown[],
  receive: (value: unknown, answer: Answer) => void,
  answer: Answer,
): void {
  const replies: (object | undefined)[] = [];
  let open = values.length;
  for (const [index, value] of values.entries()) {
    receive(value, (reply) => {
      replies[index] = reply;
      if (--open === 0) answer(replies.some(Boolean) ? replies.filter(Boolean) : undefined);
    });
  }
}
