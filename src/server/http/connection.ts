import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  ProtocolErrorCode,
  type RequestId,
  SUBSCRIPTION_ID_META_KEY,
  type Transport,
} from '@modelcontextprotocol/server';
import { openNumbered } from '../../contract/numbered.ts';
import { batchProblem, classify, errorReply, gatherReplies, invalidRequest } from '../json-rpc.ts';
import { SERVER_ERROR } from '../replies.ts';

/** The way back to the sender of a message. */
export interface Outlet {
  /** Sends what comes before the reply. False if that cannot be done. */
  push(message: object): boolean;
  /** Sends the reply, or ends with none. */
  answer(reply?: object): void;
}

export interface Connection {
  /** Takes a message or a batch. Returns a function that cancels what it started. */
  receive(value: unknown, outlet: Outlet): () => void;
  /** Takes the messages that belong to no request. */
  stream?: Outlet;
  /** Whether a request is open. A subscription counts only if `subscriptions` says so. */
  isBusy(options: { subscriptions: boolean }): boolean;
  /** Cancels the open requests, and answers each with the reason. */
  close(reason: string): Promise<void>;
}

interface Options {
  serve: (transport: Transport) => { close(): Promise<void> };
  /** Several clients use it, so each is sent only what belongs to a request of its own. */
  pooled: boolean;
}

const MAX_OPEN_REQUESTS = 1024;
/** The editor's and the CLI's requests see and do more than any profile allows. */
const OWNER_METHODS = 'toolgate/';
const LISTEN = 'subscriptions/listen';
const CANCELLED = 'notifications/cancelled';

/**
 * One MCP server, which lasts across requests as it does over stdio. Requests are numbered afresh
 * on the way in, so that two with the same id cannot get each other's answers.
 */
export function openConnection({ serve, pooled }: Options): Connection {
  const open = openNumbered<{ request: JSONRPCRequest; outlet: Outlet }>();
  let revision: unknown;
  let closed: string | undefined;

  function receiveOne(value: unknown, outlet: Outlet): void {
    const incoming = classify(value);
    if (incoming.kind === 'invalid') return outlet.answer(incoming.reply);
    if (incoming.kind === 'request') return begin(incoming.message, outlet);
    outlet.answer();
    // In a pool, there is no telling whose request an id means.
    if (pooled) return;
    const { message } = incoming;
    if (!('method' in message) || message.method !== CANCELLED) return wire.onmessage?.(message);
    for (const { id, request } of open.list())
      if (request.id === message.params?.requestId) cancel(id);
  }

  function begin(request: JSONRPCRequest, outlet: Outlet): void {
    const refusal =
      open.size() < MAX_OPEN_REQUESTS
        ? closed
        : `RATE_LIMITED: ${MAX_OPEN_REQUESTS} requests are open. Wait for one to end.`;
    if (refusal) return outlet.answer(errorReply(request.id, SERVER_ERROR, refusal));
    if (request.method.startsWith(OWNER_METHODS)) {
      return outlet.answer(
        errorReply(request.id, ProtocolErrorCode.MethodNotFound, 'Method not found'),
      );
    }
    if (request.method === 'initialize') revision = request.params?.protocolVersion;
    wire.onmessage?.({ ...request, id: open.add({ request, outlet }) });
  }

  function cancel(requestId: unknown): void {
    const entry = open.take(requestId);
    if (!entry) return;
    entry.outlet.answer();
    // With no `_meta`, the SDK would take it for the first word of a client of the old era.
    const params = { requestId, _meta: entry.request.params?._meta };
    wire.onmessage?.({ jsonrpc: '2.0', method: CANCELLED, params });
  }

  function receiveBatch(values: unknown[], outlet: Outlet): void {
    const problem = batchProblem(values, revision);
    if (problem) return outlet.answer(invalidRequest(null, problem));
    gatherReplies(
      values,
      (value, answer) => receiveOne(value, { push: (message) => outlet.push(message), answer }),
      (replies) => outlet.answer(replies),
    );
  }

  /** False if there is no way to the client just now. */
  function push(message: JSONRPCMessage & { params?: Marked }, relatedId?: RequestId): boolean {
    if (open.get(relatedId)?.outlet.push(message)) return true;
    const subscription = open.get(message.params?._meta?.[SUBSCRIPTION_ID_META_KEY]);
    if (relatedId === undefined && subscription?.request.method === LISTEN) {
      const params = marked(message.params, subscription.request.id);
      return subscription.outlet.push({ ...message, params });
    }
    if (pooled) return false;
    // A client need not open a stream, and may then be reached only through a request of its own.
    return (
      connection.stream?.push(message) || open.list().some(({ outlet }) => outlet.push(message))
    );
  }

  const wire: Transport = {
    async start() {},
    async close() {},
    async send(message, options) {
      if ('method' in message) {
        if (push(message, options?.relatedRequestId) || !('id' in message)) return;
        throw new Error(`The client has no stream open, so it cannot be sent ${message.method}.`);
      }
      const entry = open.take(message.id);
      if (!entry) return;
      const { id, method } = entry.request;
      const ending = method === LISTEN && 'result' in message && marked(message.result, id);
      entry.outlet.answer(ending ? { ...message, id, result: ending } : { ...message, id });
    },
  };
  const serving = serve(wire);

  const connection: Connection = {
    receive(value, outlet) {
      const before = open.lastId();
      if (Array.isArray(value)) receiveBatch(value, outlet);
      else receiveOne(value, outlet);
      const after = open.lastId();
      return () => {
        for (let id = before + 1; id <= after; id++) cancel(id);
      };
    },
    isBusy: ({ subscriptions }) =>
      subscriptions
        ? open.size() > 0
        : open.list().some(({ request }) => request.method !== LISTEN),
    async close(reason) {
      closed = `FAILED: ${reason}`;
      await serving.close();
      for (const { id, request } of open.list())
        open.take(id)?.outlet.answer(errorReply(request.id, SERVER_ERROR, closed));
      connection.stream?.answer();
    },
  };
  return connection;
}

interface Marked {
  _meta?: Record<string, unknown>;
}

/** A subscription goes by the id of the request that opened it, which must be the client's own. */
function marked(body: Marked | undefined, id: RequestId): Marked {
  return { ...body, _meta: { ...body?._meta, [SUBSCRIPTION_ID_META_KEY]: id } };
}
