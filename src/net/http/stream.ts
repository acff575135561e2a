import { onAbort } from '../../contract/abort.ts';
import { Failure } from '../../contract/failure.ts';
import { httpTarget } from '../../policy/target.ts';
import type { Settings } from '../../store/config-file.ts';
import { networkFailure } from '../faults.ts';
import { chargeHost, clear, clientCertificateFor } from '../guard.ts';
import { proxyFor } from '../proxy.ts';
import type { Scope } from '../scope.ts';
import type { Connection } from './connection.ts';
import { type Connections, openConnections } from './connections.ts';
import { afterSending, joinFields, outgoingFor, overConnection } from './exchange.ts';
import type { Headers, HttpRequest } from './message.ts';
import { messageMeter } from './message-meter.ts';
import type { Route } from './route.ts';

export interface Streamed {
  status: number;
  headers: Headers;
  /** Read it to its end or cancel it: it holds the connection. */
  body: ReadableStream<Uint8Array>;
}

/** Requests whose bodies are read as they arrive. There is no cache, and no redirect is followed. */
export interface Streams {
  send(scope: Scope, request: HttpRequest): Promise<Streamed>;
  close(): void;
}

const BUFFER_BYTES = 64 * 1024;

export function openStreams(): Streams {
  let current: { settings: Settings; connections: Connections } | undefined;

  /** No socket is reused under other terms than it was made on. */
  function connectionsFor(settings: Settings): Connections {
    if (current?.settings !== settings) {
      current?.connections.close();
      current = { settings, connections: openConnections() };
    }
    return current.connections;
  }

  return {
    async send(scope, request) {
      const { url } = request;
      const connections = connectionsFor(scope.settings);
      const target = httpTarget(request.method, url);
      const proxy = proxyFor(scope, target);
      const clearance = await clear(scope, target, proxy !== undefined);
      await chargeHost(scope, clearance);
      const client = clientCertificateFor(scope, clearance);
      const route = { scope, url, clearance, proxy, client, timing: {} };
      return overConnection(connections, route, request, (connection) =>
        transfer(connections, connection, route, request),
      );
    },
    close: () => current?.connections.close(),
  };
}

function transfer(
  connections: Connections,
  connection: Connection,
  route: Route,
  request: HttpRequest,
): Promise<Streamed> {
  const { signal, settings } = route.scope;
  const { maxMegabytes } = settings.config.results;
  const { host } = route.url;

  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let reader: ReadableStreamDefaultController<Uint8Array>;
    let measure: ReturnType<typeof messageMeter>;
    let ended = false;

    function end(whole: boolean): void {
      ended = true;
      stopWaiting();
      if (whole) connections.giveBack(route, connection);
      else connection.destroy();
    }

    function fail(error: unknown): void {
      if (ended) return;
      end(false);
      reject(error);
      const failure = afterSending(request, networkFailure('HTTP', host, error, signal));
      reader.error(signal.aborted ? signal.reason : failure);
    }

    const stopWaiting = onAbort(signal, () => fail(signal.reason));
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => (reader = controller),
        pull() {
          if (!ended) resume();
        },
        cancel() {
          if (!ended) end(false);
        },
      },
      new ByteLengthQueuingStrategy({ highWaterMark: BUFFER_BYTES }),
    );

    // A compressor would hold events back until it had enough of them.
    const headers = { ...request.headers, 'accept-encoding': 'identity' };
    const resume = connection.send(outgoingFor(route, { ...request, headers }), {
      onHead(status, fields) {
        const head = joinFields(fields);
        measure = messageMeter(head['content-type']);
        resolve({ status, headers: head, body });
      },
      onData(chunk) {
        if (ended) return true;
        if (measure(chunk) > maxMegabytes * 2 ** 20) {
          const limit = `${maxMegabytes} MB (results.maxMegabytes)`;
          fail(new Failure('FAILED', `${host} sent a message of over ${limit}. Ask it for less.`));
          return true;
        }
        reader.enqueue(chunk);
        return (reader.desiredSize ?? 0) > 0;
      },
      onEnd() {
        if (ended) return;
        end(true);
        reader.close();
      },
      onError: fail,
    });
  });
}
