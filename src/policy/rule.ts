import ipaddr from 'ipaddr.js';
import { messageOf } from '../contract/failure.ts';
import { type Ip, isIpLiteral, parseAddress } from './address.ts';
import { normaliseHost } from './target.ts';

export const HTTP_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;

/** Which list a rule is in. Where a target is open to doubt, allow rules match less and deny rules more. */
export type Effect = 'allow' | 'deny';

export type HostPattern =
  | { kind: 'any' }
  | { kind: 'name'; name: string }
  | { kind: 'subdomains'; suffix: string }
  | { kind: 'range'; cidr: [Ip, number]; single: boolean; loopback: boolean }
  | { kind: 'regex'; subject: 'host' | 'url'; test: (text: string) => boolean };

/** A part that is absent matches anything. */
export interface Rule {
  text: string;
  effect: Effect;
  host: HostPattern;
  port?: number;
  scheme?: string;
  methods?: string[];
  /** Percent-encoded, as the URL parser gives it. */
  path?: string;
}

const FORMS = 'host, host:port, *.domain, a CIDR, a URL prefix or /regex/';
const DEFAULT_PORTS: Record<string, number | undefined> = { http: 80, https: 443, tcp: undefined };

/** Throws an error that says why, if the text is not a rule. */
export async function parseRule(typed: string, effect: Effect): Promise<Rule> {
  const text = typed.trim();
  const [, verbs, pattern = text] = /^([a-z]+(?:\s*,\s*[a-z]+)*)\s+(\S.*)$/i.exec(text) ?? [];
  const methods = verbs?.split(',').map(parseMethod);
  if (pattern.startsWith('/')) {
    return { text, effect, methods, host: await parseRegex(pattern, effect) };
  }
  if (/[\s,;]/.test(pattern)) throw new Error('it has a space or a comma. Give one rule an entry');
  const parts = pattern.includes('://') ? parsePrefix(pattern) : parseAuthority(pattern);
  return { text, effect, methods, ...parts };
}

function parseMethod(word: string): string {
  const method = HTTP_METHODS.find((known) => known === word.trim().toUpperCase());
  if (!method) throw new Error(`"${word.trim()}" is not one of ${HTTP_METHODS.join(', ')}`);
  return method;
}

function parsePrefix(pattern: string): Pick<Rule, 'host' | 'port' | 'scheme' | 'path'> {
  const [, typed = '', authority = '', rest = ''] = /^(.*?):\/\/([^/?#]*)(.*)$/.exec(pattern) ?? [];
  const scheme = typed.toLowerCase();
  if (!Object.hasOwn(DEFAULT_PORTS, scheme))
    throw new Error('the scheme is not http, https or tcp');
  if (/[?#]/.test(rest)) throw new Error('a URL prefix has no query or fragment');

  // A prefix covers all that is under it, so the `/*` that people add says nothing more.
  const prefix = rest.replace(/\/\*{0,2}$/, '');
  if (prefix.includes('*')) throw new Error('a path has no wildcard. Use a /regex/');
  if (prefix && scheme === 'tcp') throw new Error('a tcp:// rule has no path');

  const { host, port } = parseAuthority(authority);
  return {
    scheme,
    host,
    port: authority.endsWith(':*') ? undefined : (port ?? DEFAULT_PORTS[scheme]),
    path: prefix ? new URL(`http://host${prefix}`).pathname : undefined,
  };
}

function parseAuthority(text: string): Pick<Rule, 'host' | 'port'> {
  if (ipaddr.IPv6.isValid(text) || ipaddr.IPv6.isValidCIDR(text)) return { host: parseHost(text) };
  const [, host = '', port = '*'] = /^(.*?)(?::([^:\]/]*))?\/?$/.exec(text) ?? [];
  if (port === '*') return { host: parseHost(host) };
  if (!/^[1-9]\d*$/.test(port) || Number(port) > 65535) {
    throw new Error('the port is not a number from 1 to 65535, or *');
  }
  return { host: parseHost(host), port: Number(port) };
}

function parseHost(text: string): HostPattern {
  if (text === '*') return { kind: 'any' };
  if (text.includes('/')) {
    if (ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text)) {
      return range(...ipaddr.parseCIDR(text));
    }
    throw new Error('it is not a CIDR, and a rule with a path starts with https:// or http://');
  }
  const wildcard = text.startsWith('*.');
  const name = normaliseHost(wildcard ? text.slice(2) : text);
  if (!name) throw new Error(`expected ${FORMS}`);
  if (!isIpLiteral(name)) {
    return wildcard ? { kind: 'subdomains', suffix: `.${name}` } : { kind: 'name', name };
  }
  // The URL parser reads "8080" and "192.168.1" as addresses, which nobody means in a rule.
  if (wildcard || !(name.includes(':') || name === text)) {
    throw new Error('an IPv4 address has four decimal parts. For a range, use a CIDR');
  }
  const { ip } = parseAddress(name);
  return range(ip, bitsOf(ip));
}

const bitsOf = (ip: Ip) => (ip.kind() === 'ipv4' ? 32 : 128);

function range(base: Ip, bits: number): HostPattern {
  const loopback = base.range() === 'loopback' && bits >= 8;
  return { kind: 'range', cidr: [base, bits], single: bits === bitsOf(base), loopback };
}

async function parseRegex(pattern: string, effect: Effect): Promise<HostPattern> {
  const source = /^\/(.+)\/i?$/.exec(pattern)?.[1];
  if (!source) throw new Error('a regex is written between slashes: /^api\\d+\\.example\\.com$/');

  const subject = /:\\?\/\\?\//.test(source) ? 'url' : 'host';
  // Unanchored, /example\.com/ would also allow example.com.evil.test.
  const loose = effect === 'allow' && !source.startsWith('^') && !source.endsWith('$');
  const anchored = subject === 'url' ? `^(?:${source})` : `^(?:${source})$`;

  const { RE2JS } = await import('re2js');
  try {
    // Compiled as written first: "a)|(b" is valid once wrapped, and escapes the anchors.
    const written = RE2JS.compile(source, RE2JS.CASE_INSENSITIVE);
    const regex = loose ? RE2JS.compile(anchored, RE2JS.CASE_INSENSITIVE) : written;
    return { kind: 'regex', subject, test: (text) => regex.test(text) };
  } catch (error) {
    throw new Error(`${messageOf(error)} (RE2 syntax: no lookaround or backreferences)`);
  }
}
