import { isDeepStrictEqual } from 'node:util';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type JSONRPCMessage,
  type JSONRPCRequest,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  type Result,
  SERVER_INFO_META_KEY,
  type Server,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
} from '@modelcontextprotocol/server';
import { Cancellation } from '../contract/abort.ts';
import { messageOf } from '../contract/failure.ts';
import { openNumbered } from '../contract/numbered.ts';
import type { Fields } from '../contract/peer.ts';
import { PRODUCT } from '../contract/product.ts';
import type { Request } from './request.ts';

/*
 * A short way for tools/call. The SDK parses each message five times to learn what kind it is, which
 * takes a third of a small call. It still settles the era, and checks a connection's first call. The
 * calls that come with the same envelope as that one then go straight to the same handler.
 *
 * The SDK queues what it is given. So that no call overtakes that, whatever is left for the SDK
 * shuts the lane, until the next call has come through the queue.
 */

export type Handler = (method: string, params: Fields, request: Request) => Promise<Result>;

export type CallLane = ReturnType<typeof openCallLane>;

const METHOD = 'tools/call';
const ENVELOPE_KEYS = new Set<string>([
  PROTOCOL_VERSION_META_KEY,
  CLIENT_INFO_META_KEY,
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
]);

interface Checked {
  server: Server;
  handler: Handler;
  envelope: Request['envelope'];
  /** The era is the connection's, whatever an envelope claims. */
  signs: boolean;
}

export function openCallLane(transport: Transport, onError: (error: Error) => void) {
  const running = openNumbered<{ requestId: RequestId; signal: Cancellation }>();
  let checked: Checked | undefined;

  async function serve({ id, params = {} }: JSONRPCRequest, by: Checked, _meta: Request['_meta']) {
    const { server, handler, envelope, signs } = by;
    const signal = new Cancellation();
    const related = { relatedRequestId: id };
    const request: Request = {
      method: METHOD,
      _meta,
      envelope,
      signal,
      requestState: () => undefined,
      notify: (message) => server.notification(message, related),
      send: (question, schema, options) =>
        server.request(question, schema, { ...options, ...related }),
    };
    const number = running.add({ requestId: id, signal });
    let reply: JSONRPCMessage;
    try {
      const result = await handler(METHOD, params, request);
      reply = { result: signs ? signed(result) : result, jsonrpc: '2.0', id };
    } catch (error) {
      reply = { jsonrpc: '2.0', id, error: toError(error) };
    }
    running.take(number);
    if (!signal.aborted) await transport.send(reply);
  }

  /** Like the SDK, it ends only the latest of the calls that share an id. */
  function cancel(id: unknown): boolean {
    const call = running.list().findLast(({ requestId }) => requestId === id);
    running.take(call?.id)?.signal.abort();
    return call !== undefined;
  }

  function take(message: JSONRPCMessage): boolean {
    if (!('method' in message)) return false;
    const { method, params = {} } = message;
    if (!('id' in message)) return method === 'notifications/cancelled' && cancel(params.requestId);
    const isRepeat = 'requestState' in params || 'inputResponses' in params;
    if (!checked || method !== METHOD || isRepeat) return false;
    const envelope = partOf(params._meta, true);
    if (envelope !== checked.envelope && !isDeepStrictEqual(envelope, checked.envelope))
      return false;
    serve(message, checked, partOf(params._meta, false)).catch(onError);
    return true;
  }

  return {
    /** Wraps the handler that the SDK calls, to learn what it has let through. */
    watching:
      (server: Server, handler: Handler): Handler =>
      (method, params, request) => {
        if (method === METHOD)
          checked = { server, handler, envelope: request.envelope, signs: isNewEra(server) };
        return handler(method, params, request);
      },

    /** False if the message is left for the SDK. */
    take(message: JSONRPCMessage): boolean {
      const isTaken = take(message);
      if (!isTaken) checked = undefined;
      return isTaken;
    },

    close(): void {
      checked = undefined;
      for (const { signal } of running.list()) signal.abort();
    },
  };
}

function isNewEra(server: Server): boolean {
  const revision = server.getNegotiatedProtocolVersion();
  return revision !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(revision);
}

/** The new era's envelope, or the rest of `_meta`. Undefined if there is none. */
function partOf(meta: Fields | undefined, isEnvelope: boolean): Fields | undefined {
  const entries =
    meta && Object.entries(meta).filter(([key]) => ENVELOPE_KEYS.has(key) === isEnvelope);
  return entries?.length ? Object.fromEntries(entries) : undefined;
}

/** In the new era, a result says what kind it is and who made it. */
function signed(result: Result): Result {
  const _meta = { [SERVER_INFO_META_KEY]: PRODUCT, ...result._meta };
  return { resultType: 'complete', ...result, _meta };
}

function toError(error: unknown) {
  if (!(error instanceof ProtocolError))
    return { code: ProtocolErrorCode.InternalError, message: messageOf(error) };
  const { code, message, data } = error;
  // The protocol has withdrawn this code, which a hosted server may still use.
  const isWithdrawn = code === (ProtocolErrorCode.ResourceNotFound as number);
  return { code: isWithdrawn ? ProtocolErrorCode.InvalidParams : code, message, data };
}
