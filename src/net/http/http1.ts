import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import Client from 'undici/lib/dispatcher/client.js';
import { type Connection, closedEarly, IDLE_MS, UNSENT } from './connection.ts';

/** HTTP/1.1 on an open socket. */
export function speakHttp1(origin: string, socket: Socket): Connection {
  let handedOver = false;
  let written = false;
  const client = new Client(origin, {
    maxHeaderSize: 64 * 1024,
    keepAliveMaxTimeout: IDLE_MS,
    // The call's deadline is the only timer.
    headersTimeout: 0,
    bodyTimeout: 0,
    // undici asks again when it finds the socket closed. Whether to send again is not its choice.
    connect(_options, callback) {
      queueMicrotask(() => {
        if (handedOver) callback(closedEarly(written ? undefined : UNSENT), null);
        else callback(null, socket);
        handedOver = true;
      });
    },
  });

  return {
    protocol: 'HTTP/1.1',
    isOpen: () => !socket.destroyed,
    send(request, receiver) {
      let flow: Dispatcher.DispatchController | undefined;
      written = false;
      client.dispatch(request, {
        onRequestStart(controller) {
          written = true;
          flow = controller;
        },
        onResponseStart(_controller, status, fields) {
          if (status >= 200) receiver.onHead(status, fields);
        },
        onResponseData(controller, chunk) {
          if (!receiver.onData(chunk)) controller.pause();
        },
        onResponseEnd: () => receiver.onEnd(),
        onResponseError: (_controller, error) => receiver.onError(error),
      });
      return () => flow?.resume();
    },
    destroy() {
      void client.destroy();
      socket.destroy();
    },
  };
}
