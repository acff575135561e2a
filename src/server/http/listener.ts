import { once } from 'node:events';
import {
  createServer,
  IncomingMessage,
  type Server,
  type ServerResponse,
  STATUS_CODES,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../config/schema.ts';
import { codeOf, Failure, messageOf } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Tokens } from '../../store/tokens.ts';
import { type Access, authenticate, checkSite, inUrl } from './access.ts';
import { openBacklog } from './backlog.ts';
import { type Clients, openClients } from './clients.ts';
import { METHODS, openEndpoint, refuse } from './endpoint.ts';
import { type Monitoring, openMonitorRoutes, pathOf } from './monitor-routes.ts';
import { Refusal, unavailable } from './refusal.ts';

export interface ListenOptions {
  host: string;
  port: number;
  /** For callers whose token names none. */
  profile?: string;
  access: Access;
  limits: Config['serve'];
  engine: Engine;
  tokens: Tokens;
  /** Gives it /health and /metrics. */
  monitoring?: Monitoring;
  onError: (error: unknown) => void;
  /** Takes over the sessions that an earlier listener at this address began. */
  adopts?: boolean;
  /** If the port cannot be had, it is tried again when this resolves. */
  beforeRetry?: (error: unknown) => Promise<void>;
}

export interface Listener {
  url: string;
  visitors: Clients['visitors'];
  /** Takes no more requests, and waits for those that run until `patience` aborts. */
  drain(patience: AbortSignal): Promise<void>;
}

const PATH = '/mcp';
const STOPPING = 'The service is stopping.';
const MAX_PIPELINED = 16;
/** How long clients get to read our last replies. */
const FLUSH_MS = 2000;
const POLL_MS = 20;

const TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 60_000,
  keepAliveTimeout: 65_000,
  connectionsCheckingInterval: 2000,
};

export async function listen(options: ListenOptions): Promise<Listener> {
  const { access, limits, engine, tokens, onError } = options;
  const clients = openClients(options);
  const backlog = openBacklog();
  const maxBodyBytes = Math.floor(limits.maxBodyMegabytes * 2 ** 20);
  let closed: string | undefined;
  const shared = { engine, clients, backlog, maxBodyBytes, whyClosed: () => closed };
  const endpoint = openEndpoint(shared);
  const monitor =
    options.monitoring && openMonitorRoutes({ ...options, ...shared }, options.monitoring);
  const webSockets = lazy(async () => (await import('./websocket.ts')).openWebSockets(shared));

  function admit(request: IncomingMessage) {
    if (pathOf(request) !== PATH) throw new Refusal(404, `MCP is served at ${PATH}.`);
    const token = authenticate(access, tokens, request.headers);
    if (closed) throw unavailable(closed);
    return token;
  }

  function toRefusal(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    onError(error);
    return new Refusal(500, 'The request failed. The log of the service says why.');
  }

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const route = monitor?.(request);
      if (route) return await route(response);
      checkSite(access, request.headers);
      if (request.headers.origin && answerBrowser(request, response)) return;
      await endpoint(request, response, admit(request));
    } catch (error) {
      refuse(response, toRefusal(error), backlog);
    }
  }

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => {});
    try {
      checkSite(access, request.headers);
      const token = admit(request);
      (await webSockets())(request, socket, head, token);
    } catch (error) {
      socket.end(asHttp(toRefusal(error)), () => socket.destroy());
    }
  }

  const server = createServer(
    { ...TIMEOUTS, IncomingMessage: WebSocketOnlyUpgrade },
    inTurn(respond),
  );
  server.maxConnections = limits.maxConnections;
  server.on('upgrade', (request, socket, head) => void upgrade(request, socket, head));
  server.on('drop', () => onError('A connection was turned away: see serve.maxConnections.'));
  await bind(server, options);
  server.on('error', onError);
  const bound = server.address() as AddressInfo;

  return {
    url: `http://${inUrl(bound.address)}:${bound.port}${PATH}`,
    visitors: clients.visitors,
    async drain(patience) {
      closed = STOPPING;
      // The port stays open meanwhile, so that a probe or a client is told why it is turned away.
      while (clients.areBusy() && !patience.aborted) await sleep(POLL_MS);
      let isEmpty = false;
      server.close(() => (isEmpty = true));
      await clients.close(STOPPING);
      for (let waited = 0; waited < FLUSH_MS; waited += POLL_MS) {
        server.closeIdleConnections();
        if (isEmpty) return;
        await sleep(POLL_MS);
      }
    },
  };
}

export async function bind(
  server: Server,
  { host, port, beforeRetry }: Pick<ListenOptions, 'host' | 'port' | 'beforeRetry'>,
) {
  while (!server.listening) {
    try {
      await once(server.listen(port, host), 'listening');
    } catch (error) {
      const why = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
      if (beforeRetry) await beforeRetry(error);
      else throw new Failure('NETWORK', `Cannot listen on port ${port} of ${host}: ${why}.`);
    }
  }
}

/**
 * Node takes any offer of an upgrade out of HTTP's hands, and Java's client and curl offer h2c
 * with ordinary requests. Node 20 has no option for this.
 */
class WebSocketOnlyUpgrade extends IncomingMessage {
  declare private offered: boolean;

  get upgrade(): boolean {
    return this.offered && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(offered: boolean) {
    this.offered = offered;
  }
}

/** Node hands over pipelined requests all at once, and their replies would pile up unseen. */
function inTurn(respond: (request: IncomingMessage, response: ServerResponse) => Promise<void>) {
  const queued = new WeakMap<object, number>();
  return (request: IncomingMessage, response: ServerResponse): void => {
    if (response.socket) return void respond(request, response);
    const { socket } = request;
    const count = (change: number) => queued.set(socket, (queued.get(socket) ?? 0) + change);
    if (queued.get(socket) === MAX_PIPELINED) return void socket.destroy();
    count(1);
    response.once('socket', () => {
      count(-1);
      process.nextTick(respond, request, response);
    });
  };
}

/** CORS, for an origin that has been let in. True if that was all that the request asked. */
function answerBrowser({ method, headers }: IncomingMessage, response: ServerResponse): boolean {
  response.setHeader('access-control-allow-origin', headers.origin ?? '');
  response.setHeader('access-control-expose-headers', 'mcp-session-id, www-authenticate');
  response.setHeader('vary', 'origin');
  if (method !== 'OPTIONS') return false;
  response.writeHead(204, {
    'access-control-allow-methods': METHODS,
    'access-control-allow-headers': headers['access-control-request-headers'] ?? '',
  });
  response.end();
  return true;
}

function asHttp(refusal: Refusal): string {
  const body = JSON.stringify(refusal.reply());
  const headers = {
    ...refusal.headers,
    connection: 'close',
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
  };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const status = `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}`;
  return [status, ...lines, '', body].join('\r\n');
}
