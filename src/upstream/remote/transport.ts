import { setTimeout as sleep } from 'node:timers/promises';
import {
  type FetchLike,
  isJSONRPCErrorResponse,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { ServerSetting } from '../../config/servers.ts';
import { unlessAborted } from '../../contract/abort.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { bodyOf, explain, isSessionLost, lostSession, statusOf, unanswered } from './faults.ts';
import { legacySse } from './legacy-sse.ts';
import { keepingDigits } from './long-numbers.ts';
import { openRemote, type RemoteServices } from './remote.ts';
import { serverFetch } from './server-fetch.ts';
import { openTokens } from './tokens.ts';

const PROBE = 'server/discover';
const NO_SUCH_METHOD = { code: -32601, message: 'Method not found' };
/** How a server that has only the older transport answers a POST of `initialize`. */
const NOT_STREAMABLE = new Set([400, 404, 405]);
const FAREWELL_MS = 1000;

/** A request that has no answer yet. */
interface Pending {
  resolve(): void;
  reject(error: unknown): void;
  stream: AbortController;
  /** Its result with every digit, if the SDK may have rounded some. */
  exact?: unknown;
}

/**
 * One connection to a remote server. It closes itself when its session is lost, and never sends a
 * request again. It fails with a `Failure`, which `failureIn` finds in an error of `connect`.
 */
export function remoteTransport(
  key: string,
  setting: ServerSetting,
  services: RemoteServices,
): Transport {
  const remote = openRemote(key, setting, services);
  const tokens = openTokens(remote);
  const plainFetch = serverFetch(remote, tokens);
  const fetch: FetchLike = async (...given) => keepingDigits(await plainFetch(...given), onExact);
  const streamable = new StreamableHTTPClientTransport(remote.url, {
    fetch,
    redirectPolicy: 'follow',
  });
  const pending = new Map<RequestId, Pending>();
  const closed = new AbortController();
  let inner: Transport = streamable;
  let isOpen = false;
  /** Why a stream broke, for the request that then ends with it. */
  let lastFault: unknown;

  const sse = () => legacySse(remote.url, fetch, (error) => isOpen && lose(error));
  const isSse = () => inner instanceof SSEClientTransport;

  async function use(next: Transport): Promise<void> {
    closed.signal.throwIfAborted();
    inner = next;
    isOpen = false;
    next.onmessage = receive;
    next.onerror = onFault;
    await unlessAborted(next.start(), closed.signal).catch(async (error: unknown) => {
      await next.close();
      throw error;
    });
    isOpen = true;
  }

  function onExact({ id, result }: Record<string, unknown>): void {
    const request = pending.get(id as RequestId);
    if (request) request.exact = result;
  }

  function receive(message: JSONRPCMessage): void {
    const request = 'method' in message ? undefined : pending.get(message.id as RequestId);
    request?.resolve();
    if ('result' in message && isRecord(request?.exact)) message.result = request.exact;
    // The envelope is left alone, which a short secret could match by chance.
    const members = Object.entries(message).map(([name, value]: [string, unknown]) => [
      name,
      isRecord(value) ? remote.mask.apply(value) : value,
    ]);
    transport.onmessage?.(Object.fromEntries(members) as JSONRPCMessage);
  }

  function onFault(error: Error): void {
    // A refusal of a POST is told to its sender, and many servers refuse the optional GET.
    if (!isOpen || closed.signal.aborted || error instanceof SdkHttpError) return;
    lastFault = error;
    queueMicrotask(() => (lastFault = undefined));
    transport.onerror?.(explain(remote, error));
    // The SSE transport would go on in a new session, which was never initialised.
    const cannotResume = streamable.sessionId && [400, 404].includes(statusOf(error.cause));
    if (error instanceof SseError || cannotResume) lose();
  }

  function lose(fault?: unknown): void {
    for (const request of pending.values()) request.reject(unanswered(remote, fault));
    closeSoon();
  }

  /** Lets the requests that failed say why first. */
  function closeSoon(): void {
    isOpen = false;
    setImmediate(() => void transport.close());
  }

  /** Lasts until the answer: the SDK would wait out its timeout for a stream that has ended. */
  function ask(request: JSONRPCRequest, options: TransportSendOptions = {}): Promise<void> {
    const stream = new AbortController();
    return new Promise<void>((resolve, reject) => {
      pending.set(request.id, { resolve, reject, stream });
      options.requestSignal?.addEventListener('abort', () => resolve());
      const onRequestStreamEnd = () => reject(unanswered(remote, lastFault));
      const requestSignal = options.requestSignal ?? stream.signal;
      inner.send(request, { ...options, requestSignal, onRequestStreamEnd }).catch(reject);
    }).finally(() => pending.delete(request.id));
  }

  async function deliver(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message) || options?.onRequestStreamEnd) return inner.send(message, options);
    if (!('id' in message)) {
      const isCancel = message.method === 'notifications/cancelled';
      const cancelled = isCancel ? pending.get(message.params?.requestId as RequestId) : undefined;
      // A server need not end the stream of a cancelled request.
      return inner.send(message, options).finally(() => {
        cancelled?.resolve();
        cancelled?.stream.abort();
      });
    }
    // No revision that has the probe has SSE, and some old servers drop a session over it.
    if (message.method === PROBE && isSse()) {
      return receive({ jsonrpc: '2.0', id: message.id, error: NO_SUCH_METHOD });
    }
    try {
      await ask(message, options);
    } catch (error) {
      const mayBeSse = message.method === 'initialize' && !setting.type && !isSse();
      if (!mayBeSse || !NOT_STREAMABLE.has(statusOf(error))) throw error;
      await use(sse()).catch((second: unknown) => {
        throw statusOf(second) ? error : second;
      });
      await ask(message, options);
    }
  }

  const transport: Transport = {
    get hasPerRequestStream() {
      return inner.hasPerRequestStream;
    },
    setProtocolVersion: (version) => inner.setProtocolVersion?.(version),

    start: () =>
      use(setting.type === 'sse' ? sse() : streamable).catch((error) => {
        throw explain(remote, error);
      }),

    async send(message, options) {
      const hadSession = isSse() || streamable.sessionId !== undefined;
      try {
        await deliver(message, options);
      } catch (error) {
        if (hadSession && isSessionLost(error)) {
          closeSoon();
          throw lostSession(remote);
        }
        // The SDK tells a server's era from how it refuses the probe.
        const isProbe = 'method' in message && message.method === PROBE;
        const status = statusOf(error);
        if (isProbe && status >= 400 && status < 500 && status !== 403) throw error;
        const reply = parseJson(bodyOf(error));
        if (!isProbe && isJSONRPCErrorResponse(reply) && 'id' in message) {
          if (reply.id === message.id) return receive(reply);
        }
        throw explain(remote, error);
      }
    },

    async close() {
      if (closed.signal.aborted) return;
      closed.abort(unanswered(remote));
      const farewell = Promise.allSettled([isOpen && streamable.terminateSession(), tokens.idle()]);
      await Promise.race([farewell, sleep(FAREWELL_MS, undefined, { ref: false })]);
      await Promise.all([streamable.close(), inner.close()]);
      remote.close();
      transport.onclose?.();
    },
  };
  return transport;
}
