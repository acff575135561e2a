import {
  type JSONRPCMessage,
  type Progress,
  ProtocolError,
  type RequestOptions,
  type Transport,
} from '@modelcontextprotocol/client';
import { onAbort } from '../contract/abort.ts';
import { openNumbered } from '../contract/numbered.ts';
import type { Fields } from '../contract/peer.ts';

/*
 * A short way for tools/call to a local server of the old era, in which a result needs no decoding.
 * The SDK's client would parse each answer twice more and keep a timer that the call already has.
 */

export type CallLane = ReturnType<typeof openCallLane>;

/** The SDK numbers its own requests from 0. Some servers keep an id in 32 bits. */
const FIRST_ID = 1e9;

interface Waiting extends Pick<RequestOptions, 'onprogress'> {
  resolve(result: Fields): void;
  reject(error: unknown): void;
}

/** Call it once the SDK's client is connected to the transport. */
export function openCallLane(transport: Transport) {
  const waiting = openNumbered<Waiting>(FIRST_ID);
  const { onmessage: deliver, onclose: tellClient } = transport;

  /** Also once it has ended: the SDK would write all of a late answer to the log. */
  const isOurs = (id: number) => id > FIRST_ID && id <= waiting.lastId();

  /** False if the message is left for the SDK. Some servers give a number back as a string. */
  function take(message: JSONRPCMessage): boolean {
    if ('method' in message) {
      if (message.method !== 'notifications/progress') return false;
      const { progressToken, ...progress } = message.params ?? {};
      const report = waiting.get(Number(progressToken))?.onprogress;
      // A step later, as the SDK does with the log messages among which it must keep its place.
      if (report && isProgress(progress))
        Promise.resolve(progress)
          .then(report)
          .catch((error: Error) => transport.onerror?.(error));
      return isOurs(Number(progressToken));
    }
    const call = waiting.take(Number(message.id));
    if ('result' in message) call?.resolve(withoutResultType(message.result));
    else
      call?.reject(
        new ProtocolError(message.error.code, message.error.message, message.error.data),
      );
    return isOurs(Number(message.id));
  }

  transport.onmessage = (message, extra) => {
    if (!take(message)) deliver?.(message, extra);
  };
  transport.onclose = () => {
    tellClient?.();
    for (const { id } of waiting.list()) waiting.take(id)?.reject(new Error('Connection closed'));
  };

  return (
    params: Fields,
    meta: Fields | undefined,
    signal: AbortSignal,
    onprogress?: Waiting['onprogress'],
  ) => {
    signal.throwIfAborted();
    let stopWaiting: () => void;
    return new Promise<Fields>((resolve, reject) => {
      const id = waiting.add({ resolve, reject, onprogress });
      stopWaiting = onAbort(signal, () => {
        if (!waiting.take(id)) return;
        const params = { requestId: id, reason: String(signal.reason) };
        transport
          .send({ jsonrpc: '2.0', method: 'notifications/cancelled', params })
          .catch(() => {});
        reject(signal.reason);
      });
      const _meta = meta ? { ...meta, progressToken: id } : { progressToken: id };
      transport
        .send({ jsonrpc: '2.0', id, method: 'tools/call', params: { _meta, ...params } })
        .catch((error: unknown) => waiting.take(id)?.reject(error));
    }).finally(() => stopWaiting());
  };
}

function isProgress(params: Fields): params is Progress {
  const { progress, total = 0, message = '' } = params;
  return typeof progress === 'number' && typeof total === 'number' && typeof message === 'string';
}

/** It means nothing in the old era, and a client of the new one would act on it. */
function withoutResultType(result: Fields): Fields {
  if ('resultType' in result) delete result.resultType;
  return result;
}
