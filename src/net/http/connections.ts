import type { Socket } from 'node:net';
import type { Client as UndiciClient } from 'undici';
import Client from 'undici/lib/dispatcher/client.js';
import { toFailure } from '../../contract/failure.ts';
import { openSocket, type Route } from './route.ts';

/** One socket, lent to one request at a time. */
export interface Connection {
  client: UndiciClient;
  /** Whose call a new socket is opened for, and counted against. */
  route?: Route;
  socket?: Socket;
}

export interface Connections {
  lend(route: Route): Connection;
  /** Takes back a connection whose response was read to its end. */
  giveBack(connection: Connection): void;
  close(): void;
}

const MAX_IDLE_PER_ROUTE = 128;
const IDLE_MS = 30_000;

const OPTIONS: UndiciClient.Options = {
  allowH2: true,
  maxHeaderSize: 64 * 1024,
  keepAliveMaxTimeout: IDLE_MS,
  // The call's deadline is the only timer.
  headersTimeout: 0,
  bodyTimeout: 0,
};

/** A socket is reused only by a request that was cleared for the same addresses. */
function keyOf({ url, clearance, proxy }: Route): string {
  return `${url.origin} ${
    proxy?.href ??
    clearance.addresses
      .map(({ text }) => text)
      .sort()
      .join()
  }`;
}

/**
 * Keep-alive connections. undici's Pool would do, but it opens sockets on nobody's behalf: a
 * cancelled call could not stop its own connect, nor a finished one report how long that took.
 */
export function openConnections(): Connections {
  const idle = new Map<string, Connection[]>();
  let closed = false;

  function create(route: Route): Connection {
    const key = keyOf(route);
    const forget = () => {
      const rest = idle.get(key)?.filter((other) => other !== connection) ?? [];
      if (rest.length > 0) idle.set(key, rest);
      else idle.delete(key);
    };
    const connection: Connection = {
      client: new Client(route.url.origin, {
        ...OPTIONS,
        connect(_options, callback) {
          if (!connection.route) return callback(new Error('the connection is idle'), null);
          openSocket(connection.route).then(
            (socket) => {
              connection.socket = socket.once('close', forget);
              callback(null, socket);
            },
            (error: unknown) => callback(toFailure(error), null),
          );
        },
      }),
    };
    return connection;
  }

  return {
    lend(route) {
      const connection = idle.get(keyOf(route))?.pop() ?? create(route);
      connection.route = route;
      return connection;
    },
    giveBack(connection) {
      const key = connection.route && keyOf(connection.route);
      connection.route = undefined;
      const others = (key && idle.get(key)) || [];
      if (!key || closed || connection.socket?.destroyed || others.length >= MAX_IDLE_PER_ROUTE) {
        connection.client.close().catch(() => {});
      } else {
        others.push(connection);
        idle.set(key, others);
      }
    },
    close() {
      closed = true;
      for (const { client } of [...idle.values()].flat()) void client.destroy();
      idle.clear();
    },
  };
}
