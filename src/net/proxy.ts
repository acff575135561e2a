import { unescape } from 'node:querystring';
import ipaddr from 'ipaddr.js';
import { Failure } from '../contract/failure.ts';
import { fixedAddresses, inRange } from '../policy/address.ts';
import { hostOf, normaliseHost } from '../policy/target.ts';
import type { Scope } from './scope.ts';

interface Destination {
  scheme: string;
  host: string;
  port: number;
}

/** The proxy for an HTTP request: from the settings, else from the environment as curl reads it. */
export function proxyFor(
  { settings, env }: Pick<Scope, 'settings' | 'env'>,
  to: Destination,
): URL | undefined {
  const { proxy, noProxy } = settings.config.network;
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const text = proxy || variable(`${to.scheme}_proxy`) || variable('all_proxy');
  if (!text) return undefined;

  const exempt = [...noProxy, variable('no_proxy') ?? ''].flatMap((list) => list.split(/[\s,;]+/));
  if (exempt.some((entry) => exempts(entry, to))) return undefined;

  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  // Another machine's loopback is not the one that the caller named, or that the policy judged.
  if (isLoopback(to.host) && !(url && isLoopback(hostOf(url)))) return undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Failure(
    'CONFIG',
    'The proxy is not an http:// or https:// URL. Set network.proxy to one.',
  );
}

/** The Basic credentials in a URL, as a header value. */
export function basicCredentials({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64')}`;
}

export function isLoopback(host: string): boolean {
  return fixedAddresses(host)?.[0]?.class === 'loopback';
}

/** By the NO_PROXY convention a domain covers its subdomains, with or without a leading dot. */
function exempts(entry: string, { host, port }: Destination): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValidCIDR(entry)) {
    return fixedAddresses(host)?.some(({ ip }) => inRange(ip, ipaddr.parseCIDR(entry))) ?? false;
  }
  const [, name = entry, onlyPort] = ipaddr.IPv6.isValid(entry)
    ? []
    : (/^(.*):(\d+)$/.exec(entry) ?? []);
  if (onlyPort && Number(onlyPort) !== port) return false;
  const domain = normaliseHost(name.replace(/^\*?\./, ''));
  return domain !== undefined && (host === domain || host.endsWith(`.${domain}`));
}
