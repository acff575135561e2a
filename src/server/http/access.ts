import type { IncomingHttpHeaders } from 'node:http';
import type { Config } from '../../config/schema.ts';
import { Failure } from '../../contract/failure.ts';
import type { Token, Tokens } from '../../store/tokens.ts';
import { Refusal } from './refusal.ts';

/* Who may come in. Nothing here touches a socket. */

export interface Access {
  /** Other machines can reach the service. */
  exposed: boolean;
  needsToken: boolean;
  /** The names, beside loopback's, that a Host header may give. */
  hosts: ReadonlySet<string>;
  origins: ReadonlySet<string>;
}

const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;
const ADDRESS = /^(\d{1,3}(\.\d{1,3}){3}|\[[\da-f:.]+\])$/;
const BEARER = /^bearer +(\S+)$/i;
/** A browser cannot set a header on a WebSocket, so it offers the token as a subprotocol. */
const BEARER_PROTOCOL = /(?:^|,)\s*bearer\.([^,\s]+)/;

/** A name in `allowedHosts` counts as exposure: a proxy brings other machines to loopback too. */
export function accessFor(
  { host, auth }: { host: string; auth: boolean },
  { allowedHosts, allowedOrigins }: Pick<Config['serve'], 'allowedHosts' | 'allowedOrigins'>,
): Access {
  const isLoopback = LOOPBACK_HOST.test(inUrl(host));
  if (!isLoopback && !ADDRESS.test(inUrl(host).toLowerCase())) {
    throw new Failure('INVALID_ARGUMENTS', '--host takes an IP address, such as 0.0.0.0.');
  }
  const exposed = !isLoopback || allowedHosts.length > 0;
  if (exposed && !auth) {
    const why = isLoopback ? 'serve.allowedHosts is set' : `${host} is not a loopback address`;
    throw new Failure('INVALID_ARGUMENTS', `--no-auth is only for this machine, and ${why}.`);
  }
  const lowered = (texts: readonly string[]) => new Set(texts.map((text) => text.toLowerCase()));
  return {
    exposed,
    needsToken: auth,
    hosts: lowered(allowedHosts),
    origins: lowered(allowedOrigins),
  };
}

export const inUrl = (address: string) => (address.includes(':') ? `[${address}]` : address);

/** Keeps out web pages: those of other origins, and those that point a name of theirs at us. */
export function checkSite(access: Access, headers: IncomingHttpHeaders): void {
  const host = headers.host?.toLowerCase() ?? '';
  const name = host.replace(/:\d+$/, '');
  // An address cannot be made to point elsewhere, as a name can.
  const isOurs =
    LOOPBACK_HOST.test(name) || access.hosts.has(name) || (access.exposed && ADDRESS.test(name));
  if (!isOurs) throw new Refusal(403, 'This Host is not in serve.allowedHosts.');

  const origin = headers.origin?.toLowerCase();
  if (origin === undefined || origin === `http://${host}` || access.origins.has(origin)) return;
  throw new Refusal(403, 'This Origin is not in serve.allowedOrigins.');
}

/** Undefined for a request with no token, where none is needed. One that is sent must be valid. */
export function authenticate(
  access: Access,
  tokens: Tokens,
  { authorization, 'sec-websocket-protocol': protocols = '' }: IncomingHttpHeaders,
): Token | undefined {
  const value = (BEARER.exec(authorization ?? '') ?? BEARER_PROTOCOL.exec(protocols))?.[1];
  if (value === undefined && !access.needsToken) return undefined;
  const token = value === undefined ? undefined : tokens.find(value);
  if (token) return token;

  const [message, challenge] = value
    ? ['The token is unknown or revoked.', 'Bearer error="invalid_token"']
    : ['Send a token as "Authorization: Bearer TOKEN".', 'Bearer'];
  throw new Refusal(401, `${message} To make one, run: toolgate token create NAME`, {
    headers: { 'www-authenticate': challenge },
  });
}
