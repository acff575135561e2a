import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { oncePer } from '../contract/lazy.ts';
import { type Address, inRange, isIpLiteral, isLocalhost } from './address.ts';
import type { Rule } from './rule.ts';
import { hostAndPort, type Target, urlOf } from './target.ts';

/** Whether a rule covers a target at one of its addresses. With none, only its name can match. */
export function matches(rule: Rule, target: Target, address?: Address): boolean {
  return matchesHost(rule, target, address) && matchesRequest(rule, target);
}

/** Hosts whose rules are remembered, for each list. */
const MAX_HOSTS = 256;
const hostsOf = oncePer((_rules: readonly Rule[]) => new Map<string, Rule[]>());

/**
 * The rules that cover a target, in their order. Those for other hosts are sorted out once for each
 * host and address, so that a call does not pay for a long list.
 */
export function matching(rules: readonly Rule[], target: Target, address?: Address): Rule[] {
  if (rules.length === 0) return [];
  const byHost = hostsOf(rules);
  const key = `${target.host} ${target.port} ${address?.text}`;
  let near = byHost.get(key);
  if (!near) {
    near = rules.filter((rule) => readsUrl(rule) || matchesHost(rule, target, address));
    if (byHost.size >= MAX_HOSTS) byHost.clear();
    byHost.set(key, near);
  }
  return near.filter((rule) => matches(rule, target, address));
}

const readsUrl = ({ host }: Rule) => host.kind === 'regex' && host.subject === 'url';

/** Whether a rule could cover a target that has not been resolved yet. */
export function mayMatchAddress(rule: Rule, target: Target): boolean {
  return rule.host.kind === 'range' && !rule.host.loopback && matchesRequest(rule, target);
}

function matchesHost({ host, effect }: Rule, target: Target, address?: Address): boolean {
  // Anyone can point a public name at 127.0.0.1, so allowing this machine does not allow such names.
  const loopbackCounts = () =>
    effect === 'deny' || isIpLiteral(target.host) || isLocalhost(target.host);

  switch (host.kind) {
    case 'any':
      return true;
    case 'name':
      if (host.name === target.host) return true;
      return host.name === 'localhost' && address?.class === 'loopback' && loopbackCounts();
    case 'subdomains':
      return target.host.endsWith(host.suffix);
    case 'range':
      return !!address && inRange(address.ip, host.cidr) && (!host.loopback || loopbackCounts());
    case 'regex':
      if (host.subject === 'host') return host.test(target.host) || host.test(hostAndPort(target));
      if (target.kind !== 'http') return host.test(urlOf(target));
      if (effect === 'allow') return !climbs(target.path) && host.test(urlOf(target));
      return [target.path, loosePath(target.path)].some((path) =>
        host.test(urlOf({ ...target, path })),
      );
  }
}

function matchesRequest(rule: Rule, target: Target): boolean {
  if (rule.port !== undefined && rule.port !== target.port) return false;
  if (target.kind !== 'http') {
    const forHttpOnly = rule.methods !== undefined || (rule.scheme ?? 'tcp') !== 'tcp';
    // Raw bytes can spell any request, so a deny rule for some requests stops them all.
    return !forHttpOnly || (rule.effect === 'deny' && target.kind === 'send');
  }
  if (rule.methods && !rule.methods.includes(target.method)) return false;
  if (rule.scheme && rule.scheme !== target.scheme) return false;
  if (rule.path === undefined) return true;
  return rule.effect === 'allow'
    ? !climbs(target.path) && isUnder(target.path, rule.path)
    : isUnder(loosePath(target.path), loosePath(rule.path));
}

function isUnder(path: string, prefix: string): boolean {
  return path === prefix || path.startsWith(`${prefix}/`);
}

/** The path as a lenient origin might read it: escapes, backslashes and `;parameters` undone. */
export function decoded(path: string): string {
  return unescape(unescape(path))
    .replaceAll('\\', '/')
    .replaceAll(/;[^/]*/g, '');
}

export function climbs(path: string): boolean {
  return decoded(path).split('/').includes('..');
}

function loosePath(path: string): string {
  return posix.normalize(decoded(path)).toLowerCase();
}
