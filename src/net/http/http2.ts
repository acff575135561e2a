import { type ClientHttp2Stream, connect, type OutgoingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import {
  type Connection,
  closedEarly,
  IDLE_MS,
  type Outgoing,
  type Receiver,
} from './connection.ts';

const WINDOW_BYTES = 2 ** 20;
/** RFC 9113, section 8.2.2. Host travels as :authority. */
const HTTP1_ONLY = /^(host|connection|proxy-connection|keep-alive|upgrade|http2-settings)$/;

/**
 * HTTP/2 on an open socket, by Node's own client. undici's drops a response that a graceful GOAWAY
 * overtakes, loses the end of a paused body that has trailers, and cannot send a body with DELETE.
 */
export function speakHttp2(origin: string, socket: Socket): Connection {
  const session = connect(origin, {
    createConnection: () => socket,
    settings: { enablePush: false, initialWindowSize: WINDOW_BYTES },
    maxHeaderListPairs: 1000,
    // Megabytes. A request body that waits to be sent counts against it.
    maxSessionMemory: 256,
  });
  let stream: ClientHttp2Stream | undefined;
  let idleTimer: NodeJS.Timeout | undefined;

  function destroy(): void {
    session.destroy();
    socket.destroy();
  }

  session.once('connect', () => session.destroyed || session.setLocalWindowSize(WINDOW_BYTES));
  // The open stream, if there is one, is given the same error.
  session.on('error', destroy);
  // Node discards what a paused stream still holds once its socket has closed.
  socket.once('end', () => stream?.resume());

  return {
    protocol: 'HTTP/2',
    isOpen: () => !session.closed && !session.destroyed && !socket.destroyed,
    send(request, receiver) {
      clearTimeout(idleTimer);
      session.ref();
      const sent = session.request(fieldsOf(request), { endStream: !request.body });
      if (request.body) sent.end(request.body);
      stream = sent;
      receive(sent, {
        ...receiver,
        onEnd() {
          // An origin may answer before it has read the whole request.
          if (!sent.writableFinished) sent.destroy();
          session.unref();
          idleTimer = setTimeout(destroy, IDLE_MS).unref();
          receiver.onEnd();
        },
      });
      return () => sent.resume();
    },
    destroy,
  };
}

function fieldsOf({ method, path, headers, body }: Outgoing): OutgoingHttpHeaders {
  const allowed = Object.entries(headers).filter(([name, value]) =>
    name === 'te' ? value === 'trailers' : !HTTP1_ONLY.test(name),
  );
  const length = body?.length ?? (/^(POST|PUT|PATCH)$/.test(method) ? 0 : undefined);
  return {
    ':method': method,
    ':path': path,
    ...(headers.host && { ':authority': headers.host }),
    ...Object.fromEntries(allowed),
    'content-length': length,
  };
}

function receive(stream: ClientHttp2Stream, receiver: Receiver): void {
  let expected: number | undefined;
  let received = 0;
  let ended = false;

  function end(error?: Error): void {
    if (ended) return;
    ended = true;
    if (error) receiver.onError(error);
    else receiver.onEnd();
  }

  stream.once('response', (fields) => {
    const status = fields[':status'] ?? 0;
    const isBodiless = stream.sentHeaders[':method'] === 'HEAD' || status === 204 || status === 304;
    expected = isBodiless ? 0 : Number(fields['content-length'] ?? 0);
    const named = Object.entries(fields).filter(([name]) => name !== ':status');
    receiver.onHead(status, Object.fromEntries(named));
  });
  stream.on('data', (chunk: Buffer) => {
    received += chunk.length;
    if (!receiver.onData(chunk) && !stream.closed) stream.pause();
  });
  // Node ends a stream that was reset just as it ends a whole one.
  stream.once('end', () => {
    if (expected === undefined || stream.rstCode) return;
    end(received < expected ? closedEarly() : undefined);
  });
  stream.on('error', (error: Error) => end(error.cause instanceof Error ? error.cause : error));
  stream.once('close', () => ended || end(closedEarly()));
}
