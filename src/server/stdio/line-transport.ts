import type { Readable, Writable } from 'node:stream';
import type { JSONRPCMessage, RequestId, Transport } from '@modelcontextprotocol/server';
import { splitLines } from '../../contract/line-splitter.ts';
import { lineWriter } from '../../contract/line-writer.ts';
import { soon } from '../../store/batch.ts';
import {
  type Answer,
  batchProblem,
  classify,
  errorReply,
  gatherReplies,
  invalidRequest,
  isRequestId,
  parseError,
} from '../json-rpc.ts';
import { SERVER_ERROR } from '../replies.ts';

const MAX_LINE_MEGABYTES = 16;
/** Past this much unread output, no more requests are read until the client catches up. */
const MAX_UNREAD_BYTES = 64 * 2 ** 20;
/** A hosted server can send these without end, so a client that is behind goes without. */
const CHATTER = new Set(['notifications/message', 'notifications/progress']);
/** How long calls may go on after the end of input. The SDK's client sends SIGTERM after 2 s. */
const DRAIN_MS = 1500;

/**
 * JSON-RPC over lines. Unlike the SDK's stdio transport it answers every bad line, takes batches,
 * outlives an oversize line, and finishes quick calls after the end of input.
 */
export function lineTransport(input: Readable, output: Writable): Transport {
  const writer = lineWriter(output, soon);
  const isBehind = () => output.writableLength > MAX_UNREAD_BYTES;
  const writeReply: Answer = (reply) => reply && write(reply);
  /** A list for each id, since scripts reuse theirs. */
  const waiting = new Map<RequestId, Answer[]>();
  let revision: unknown;
  let draining: NodeJS.Timeout | undefined;
  let closed = false;

  function write(message: object): void {
    writer.write(message);
    if (isBehind()) input.pause();
  }

  function settle(id: RequestId, reply?: object): boolean {
    const answers = waiting.get(id);
    answers?.shift()?.(reply);
    if (answers?.length === 0) waiting.delete(id);
    if (draining && waiting.size === 0) close();
    return answers !== undefined;
  }

  function receive(value: unknown, answer: Answer): void {
    const incoming = classify(value);
    if (incoming.kind === 'invalid') return answer(incoming.reply);
    const { message } = incoming;
    const { method, params } = 'method' in message ? message : { method: '', params: undefined };

    // A subscription is answered only when it ends, so nothing should wait for that.
    if (incoming.kind === 'request' && method !== 'subscriptions/listen') {
      const { id } = incoming.message;
      waiting.set(id, [...(waiting.get(id) ?? []), answer]);
    } else {
      answer();
    }
    if (method === 'initialize') revision = params?.protocolVersion;
    transport.onmessage?.(message);
    if (method === 'notifications/cancelled' && isRequestId(params?.requestId))
      settle(params.requestId);
  }

  function receiveBatch(values: unknown[]): void {
    const problem = batchProblem(values, revision);
    if (problem) write(invalidRequest(null, problem));
    else gatherReplies(values, receive, writeReply);
  }

  const lines = splitLines(MAX_LINE_MEGABYTES * 2 ** 20, {
    line(text) {
      let value: unknown;
      try {
        value = JSON.parse(text);
      } catch {
        return write(parseError('Send one JSON value a line.'));
      }
      if (Array.isArray(value)) receiveBatch(value);
      else receive(value, writeReply);
    },
    overflow(start) {
      const reason = `A line may be at most ${MAX_LINE_MEGABYTES} MB.`;
      write(invalidRequest(leadingId(start), reason));
    },
  });

  function drain(): void {
    if (draining || closed) return;
    lines.end();
    draining = setTimeout(() => {
      const message =
        'FAILED: Input ended, so the call was stopped. Keep stdin open until it is answered.';
      for (const id of waiting.keys()) while (settle(id, errorReply(id, SERVER_ERROR, message)));
    }, DRAIN_MS);
    if (waiting.size === 0) close();
  }

  function close(): void {
    if (closed) return;
    closed = true;
    clearTimeout(draining);
    input.destroy();
    writer.flush();
    transport.onclose?.();
  }

  const transport: Transport = {
    async start() {
      input
        .on('data', (chunk: Buffer) => lines.write(chunk))
        .on('end', drain)
        .on('error', drain);
      output.on('drain', () => input.resume()).on('error', close);
    },
    async send(message: JSONRPCMessage) {
      if (isBehind() && 'method' in message && CHATTER.has(message.method)) return;
      const id = 'method' in message ? undefined : message.id;
      if (id === undefined || !settle(id, message)) write(message);
    },
    close: async () => close(),
  };
  return transport;
}

/** The id of a request that is too long to parse, if it stands before any nested value. */
function leadingId(start: string): RequestId | null {
  const id: unknown = JSON.parse(
    /^\s*\{[^{[]*?"id"\s*:\s*("[\w .:-]*"|[1-9]\d*|0)\s*,/.exec(start)?.[1] ?? 'null',
  );
  return isRequestId(id) ? id : null;
}
