import type { ServerResponse } from 'node:http';
import { stringifyExactly } from '../../contract/exact-json.ts';
import type { Backlog } from './backlog.ts';
import type { Outlet } from './connection.ts';

/** Keeps proxies from closing a quiet stream, and shows up a client that has vanished. */
export const HEARTBEAT_MS = 15_000;
/** A client that reads nothing of what waits for it for this long is cut off. */
const STALL_MS = 60_000;

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

export const takesStream = ({ req }: ServerResponse) =>
  req.headers.accept?.includes('text/event-stream') ?? false;

function watch({ req: { socket } }: ServerResponse, backlog: Backlog): void {
  if (socket.writableLength > 0 && !socket.timeout) socket.setTimeout(STALL_MS);
  backlog(socket);
}

export function sendJson(
  response: ServerResponse,
  status: number,
  value: object,
  backlog: Backlog,
) {
  const body = stringifyExactly(value);
  const length = Buffer.byteLength(body);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': length });
  response.end(body);
  watch(response, backlog);
}

/** Replies in plain JSON, and turns into a stream only if something must be sent before the reply. */
export function outletFor(
  response: ServerResponse,
  backlog: Backlog,
  statusOf: (reply: object) => number = () => 200,
): Outlet & { beat(): void } {
  const canStream = takesStream(response);
  const isOver = () => response.writableEnded || response.destroyed;
  const event = (message: object) => `event: message\ndata: ${stringifyExactly(message)}\n\n`;
  const heartbeat = canStream ? setInterval(beat, HEARTBEAT_MS) : undefined;

  function write(text: string): boolean {
    if (!canStream || isOver()) return false;
    if (!response.headersSent) response.writeHead(200, STREAM_HEADERS);
    response.write(text);
    watch(response, backlog);
    return true;
  }

  function beat(): void {
    if (!write(':\n\n')) clearInterval(heartbeat);
  }

  return {
    beat,
    push: (message) => write(event(message)),
    answer(reply) {
      clearInterval(heartbeat);
      if (isOver()) return;
      if (response.headersSent) {
        if (reply) write([reply].flat().map(event).join(''));
        response.end();
      } else if (reply) sendJson(response, statusOf(reply), reply, backlog);
      else response.writeHead(202, { 'content-length': 0 }).end();
    },
  };
}
