/** What a call wants to reach. `host` is normalised. */
export type Target = HttpTarget | TcpTarget;

export interface HttpTarget {
  kind: 'http';
  host: string;
  port: number;
  scheme: string;
  method: string;
  path: string;
}

export interface TcpTarget {
  /** A probe sends none of the caller's data. */
  kind: 'probe' | 'send';
  host: string;
  port: number;
}

export function httpTarget(method: string, url: URL): HttpTarget {
  const scheme = url.protocol.slice(0, -1);
  return { kind: 'http', host: hostOf(url), port: portOf(url), scheme, method, path: url.pathname };
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/** The URL parser has folded case, IDNA and IPv4 spellings; brackets and final dots remain. */
export function hostOf({ hostname }: URL): string {
  return hostname.startsWith('[') ? hostname.slice(1, -1) : hostname.replace(/\.+$/, '');
}

/** One spelling for each host, by the URL standard. Undefined if the text is not just a host. */
export function normaliseHost(text: string): string | undefined {
  const bare = text.trim().replace(/^\[(.*)\]$/, '$1');
  const url = `http://${bracketed(bare)}`;
  if (/[\s/\\@?#]/.test(bare) || !URL.canParse(url)) return undefined;
  const host = hostOf(new URL(url));
  return isHost(host) ? host : undefined;
}

/** The URL parser also lets through marks, such as `*`, that would mean something in a rule. */
export function isHost(normalised: string): boolean {
  return /^[a-z\d_:-]+(\.[a-z\d_-]+)*$/.test(normalised);
}

function bracketed(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

export function hostAndPort({ host, port }: { host: string; port: number }): string {
  return `${bracketed(host)}:${port}`;
}

/** The target's URL with no query, or `tcp://host:port`. */
export function urlOf(target: Target): string {
  if (target.kind !== 'http') return `tcp://${hostAndPort(target)}`;
  const usual = target.port === (target.scheme === 'https' ? 443 : 80);
  return `${target.scheme}://${usual ? bracketed(target.host) : hostAndPort(target)}${target.path}`;
}

/** What would be done at a target: an HTTP method, `probe` or `send`. */
export function accessOf(target: Target): string {
  return target.kind === 'http' ? target.method : target.kind;
}

/** The target of an audited call. It undoes `urlOf` and `accessOf`. */
export function targetOf(facts: { target?: string; access?: string }): Target | undefined {
  const { access } = facts;
  const url = URL.parse(facts.target ?? '');
  // A file's path can parse as a URL: C:\notes has the scheme c.
  if (!url || !access || access === 'read') return undefined;
  if (access !== 'probe' && access !== 'send') return httpTarget(access, url);
  return { kind: access, host: hostOf(url), port: Number(url.port) };
}

/** Such as `GET https://example.com/a`, for a person to judge. */
export function describeTarget(target: Target): string {
  const verb = { probe: 'connect to', send: 'send data to' };
  return `${target.kind === 'http' ? target.method : verb[target.kind]} ${urlOf(target)}`;
}
