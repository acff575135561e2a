import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { stringifyExactly } from '../../contract/exact-json.ts';
import type { Token } from '../../store/tokens.ts';
import { errorReply, isRequestId, parseError } from '../json-rpc.ts';
import { SERVER_ERROR } from '../replies.ts';
import type { Backlog } from './backlog.ts';
import { type Client, type Clients, REVOKED } from './clients.ts';
import type { Outlet } from './connection.ts';
import { HEARTBEAT_MS } from './response.ts';

interface Options {
  clients: Clients;
  backlog: Backlog;
  maxBodyBytes: number;
  /** Why no new request is taken, if none is. */
  whyClosed(this: void): string | undefined;
}

const GOING_AWAY = 1001;
const POLICY_VIOLATION = 1008;
const MAX_MISSED_PINGS = 4;

/** JSON-RPC with one message in each frame. A socket is a session, in either era. */
export function openWebSockets({ clients, backlog, maxBodyBytes, whyClosed }: Options) {
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: maxBodyBytes,
    // Never the one that holds a token.
    handleProtocols: (offered) => offered.has('mcp') && 'mcp',
  });

  function serve(webSocket: WebSocket, socket: Duplex, client: Client): void {
    const outlet: Outlet = {
      push(message) {
        if (webSocket.readyState !== webSocket.OPEN) return false;
        webSocket.send(stringifyExactly(message));
        backlog(socket);
        return true;
      },
      answer(reply) {
        if (reply) outlet.push(reply);
      },
    };
    client.connection.stream = outlet;
    client.onEnd = (reason) =>
      webSocket.close(reason === REVOKED ? POLICY_VIOLATION : GOING_AWAY, reason);

    function receive(data: Buffer): void {
      if (!clients.vet(client)) return;
      let value: { id?: unknown; method?: unknown } | null;
      try {
        value = JSON.parse(data.toString()) as typeof value;
      } catch {
        return outlet.answer(parseError('Send one JSON value in each message.'));
      }
      const closed = whyClosed();
      if (closed && value?.method && isRequestId(value.id)) {
        return outlet.answer(errorReply(value.id, SERVER_ERROR, `FAILED: ${closed}`));
      }
      client.connection.receive(value, outlet);
    }

    let missed = 0;
    const heartbeat = setInterval(
      () => (++missed > MAX_MISSED_PINGS ? webSocket.terminate() : webSocket.ping()),
      HEARTBEAT_MS,
    );
    webSocket
      .on('message', receive)
      // The library answers a ping, and that answer may go unread too.
      .on('ping', () => backlog(socket))
      .on('pong', () => (missed = 0))
      // The library has already told the client, and closes the socket.
      .on('error', () => {})
      .on('close', () => clearInterval(heartbeat));
  }

  return (request: IncomingMessage, socket: Duplex, head: Buffer, token?: Token): void => {
    if (socket.destroyed) return;
    const client = clients.start(token);
    socket.on('close', () => void clients.end(client, 'The socket was closed.'));
    server.handleUpgrade(request, socket, head, (webSocket) => serve(webSocket, socket, client));
  };
}
