import type { Socket } from 'node:net';
import Client from 'undici/lib/dispatcher/client.js';
import { unlessAborted } from '../../contract/abort.ts';
import { Failure } from '../../contract/failure.ts';
import type { Address } from '../../policy/address.ts';
import { hostAndPort, hostOf, portOf } from '../../policy/target.ts';
import { dial, dialError } from '../dial.ts';
import { type Layer, networkFailure } from '../faults.ts';
import { type Clearance, resolve } from '../guard.ts';
import { basicCredentials } from '../proxy.ts';
import type { Scope } from '../scope.ts';
import type { BodyFilter } from './collect.ts';
import { addTime, type Headers, type Timing } from './message.ts';

/** How one hop of a request gets to its origin. */
export interface Route {
  scope: Scope;
  url: URL;
  clearance: Clearance;
  proxy?: URL;
  /** For mutual TLS. */
  client?: { cert: string; key?: string };
  timing: Timing;
  filter?: BodyFilter;
}

/** A socket that is ready for the route's first request. */
export async function openSocket(route: Route): Promise<Socket> {
  const { scope, url, clearance, proxy, client, timing } = route;
  const { target, addresses } = clearance;
  const isSecure = url.protocol === 'https:';

  const started = performance.now();
  let socket = proxy
    ? await reachProxy(scope, proxy)
    : await reach(scope, 'connect', target, addresses);
  if (proxy && isSecure) socket = await tunnel(scope, socket, proxy, hostAndPort(target));
  addTime(timing, 'connect', started);
  if (!isSecure) return socket;

  const connected = performance.now();
  const { secure } = await import('../tls.ts');
  socket = await secure(scope, socket, {
    host: target.host,
    client,
    ALPNProtocols: ['h2', 'http/1.1'],
  });
  addTime(timing, 'tls', connected);
  return socket;
}

export function proxyHeaders(proxy: URL): Headers {
  const credentials = basicCredentials(proxy);
  return credentials ? { 'proxy-authorization': credentials } : {};
}

async function reach(
  { signal }: Scope,
  layer: Layer,
  place: { host: string; port: number },
  addresses: readonly Address[],
): Promise<Socket> {
  const dialled = await dial(addresses, place.port, signal);
  if (dialled.socket) return dialled.socket;
  throw networkFailure(layer, hostAndPort(place), dialError(dialled, signal), signal);
}

/** The user chose the proxy, not the caller, so the policy does not judge its address. */
async function reachProxy(scope: Scope, proxy: URL): Promise<Socket> {
  const host = hostOf(proxy);
  const socket = await reach(
    scope,
    'proxy',
    { host, port: portOf(proxy) },
    await resolve(scope, host),
  );
  if (proxy.protocol === 'http:') return socket;
  const { secure } = await import('../tls.ts');
  return secure(scope, socket, { host });
}

async function tunnel({ signal }: Scope, socket: Socket, proxy: URL, to: string): Promise<Socket> {
  const client = new Client(`http://${proxy.host}`, {
    connect: (_options, callback) => queueMicrotask(() => callback(null, socket)),
  });
  try {
    const headers = { host: to, ...proxyHeaders(proxy) };
    const answer = new Promise<number>((resolve, reject) => {
      client.dispatch(
        { method: 'CONNECT', path: to, headers },
        {
          onRequestStart() {},
          onRequestUpgrade: (_controller, status) => resolve(status),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
    const statusCode = await unlessAborted(answer, signal);
    if (statusCode === 200) return socket;
    // Some proxies answer a wrong password with 401.
    const next =
      statusCode === 407 || statusCode === 401
        ? 'Put the right user name and password in its URL.'
        : 'Check the host, or add it to network.noProxy.';
    const message = `The proxy ${proxy.host} answered ${statusCode} when asked for ${to}. ${next}`;
    throw new Failure('NETWORK', message, { layer: 'proxy' });
  } catch (error) {
    socket.destroy();
    throw networkFailure('proxy', proxy.host, error, signal);
  } finally {
    void client.destroy();
  }
}
