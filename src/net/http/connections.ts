import type { TLSSocket } from 'node:tls';
import type { Connection } from './connection.ts';
import { speakHttp1 } from './http1.ts';
import { openSocket, type Route } from './route.ts';

export interface Connections {
  /** An idle connection, if the route has one. */
  reuse(route: Route): Connection | undefined;
  open(route: Route): Promise<Connection>;
  /** Takes back a connection whose response was read to its end. */
  giveBack(route: Route, connection: Connection): void;
  close(): void;
}

const MAX_IDLE_PER_ROUTE = 128;

/** A socket is reused only by a request that was cleared for the same addresses. */
function keyOf({ url, clearance, proxy }: Route): string {
  const addresses = clearance.addresses.map(({ text }) => text);
  return `${url.origin} ${proxy?.href ?? addresses.sort().join()}`;
}

/**
 * Keep-alive connections. undici's Pool would do, but it opens sockets on nobody's behalf: a
 * cancelled call could not stop its own connect, nor a finished one report how long that took.
 */
export function openConnections(): Connections {
  const idle = new Map<string, Connection[]>();
  let closed = false;

  function forget(key: string, connection: Connection): void {
    const rest = idle.get(key)?.filter((other) => other !== connection) ?? [];
    if (rest.length > 0) idle.set(key, rest);
    else idle.delete(key);
  }

  return {
    reuse(route) {
      const waiting = idle.get(keyOf(route)) ?? [];
      for (let connection = waiting.pop(); connection; connection = waiting.pop()) {
        if (connection.isOpen()) return connection;
        connection.destroy();
      }
      return undefined;
    },
    async open(route) {
      const { origin, protocol } = route.url;
      // Loaded first, so that the socket is never without an owner to hear of its errors.
      const http2 = protocol === 'https:' ? await import('./http2.ts') : undefined;
      const socket = await openSocket(route);
      const isHttp2 = http2 && (socket as TLSSocket).alpnProtocol === 'h2';
      const connection = isHttp2 ? http2.speakHttp2(origin, socket) : speakHttp1(origin, socket);
      const key = keyOf(route);
      socket.once('close', () => forget(key, connection));
      return connection;
    },
    giveBack(route, connection) {
      const key = keyOf(route);
      const others = idle.get(key) ?? [];
      if (closed || !connection.isOpen() || others.length >= MAX_IDLE_PER_ROUTE) {
        return connection.destroy();
      }
      others.push(connection);
      idle.set(key, others);
    },
    close() {
      closed = true;
      for (const connection of [...idle.values()].flat()) connection.destroy();
      idle.clear();
    },
  };
}
