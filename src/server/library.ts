import {
  CLIENT_INFO_META_KEY,
  type JSONRPCRequest,
  ProtocolError,
  ProtocolErrorCode,
  type Transport,
} from '@modelcontextprotocol/server';
import type { Caller } from '../contract/caller.ts';
import { Failure } from '../contract/failure.ts';
import type { Fields, ListName } from '../contract/peer.ts';
import type { Engine } from '../engine/engine.ts';
import { isRecord } from '../schema/json-schema.ts';

/* The hosted servers' prompts and resources, as far as they differ from tools on the wire. */

/** Few clients follow a cursor, so a page is long. */
const PAGE = 1000;

export async function pageOf(
  engine: Engine,
  caller: Caller,
  list: ListName,
  cursor: unknown = '0',
) {
  if (typeof cursor !== 'string' || !/^\d{0,9}$/.test(cursor)) {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'The cursor is not valid.');
  }
  const items = await engine.listOf(list, caller);
  const end = Number(cursor) + PAGE;
  const nextCursor = end < items.length ? String(end) : undefined;
  return { [list]: items.slice(Number(cursor), end), nextCursor };
}

/**
 * The SDK answers the new era's subscriptions/listen by itself, and tells no one of the resources in
 * it. This subscribes to them first, and hands it those that were accepted. Call it after `serveStdio`.
 */
export function followListens(transport: Transport, engine: Engine, caller: Caller): void {
  const deliver = transport.onmessage;
  const listens = new Map<unknown, AbortController>();

  async function listen(request: JSONRPCRequest, filter: Fields, uris: unknown[]): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    listens.set(request.id, controller);
    const named = request.params?._meta?.[CLIENT_INFO_META_KEY];
    const client = isRecord(named) ? String(named.name) : 'json-rpc';
    const outcomes = await Promise.all(
      uris.slice(0, PAGE).map((uri) => {
        const reading = { method: 'resources/subscribe', params: { uri }, until: signal };
        return engine.call({
          tool: reading.method,
          arguments: { uri },
          reading,
          client,
          caller,
          signal,
        });
      }),
    );
    const accepted = outcomes.flatMap((outcome, index) =>
      outcome instanceof Failure ? [] : [uris[index]],
    );
    const notifications = { ...filter, resourceSubscriptions: accepted };
    if (!signal.aborted) deliver?.({ ...request, params: { ...request.params, notifications } });
  }

  transport.onmessage = (message, extra) => {
    const { method, params } = 'method' in message ? message : { method: '', params: undefined };
    if (method === 'notifications/cancelled') {
      listens.get(params?.requestId)?.abort();
      listens.delete(params?.requestId);
    }
    const filter = method === 'subscriptions/listen' && 'id' in message && params?.notifications;
    if (isRecord(filter) && Array.isArray(filter.resourceSubscriptions)) {
      void listen(message as JSONRPCRequest, filter, filter.resourceSubscriptions);
    } else {
      deliver?.(message, extra);
    }
  };
}
