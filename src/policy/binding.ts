import { isLocalhost } from './address.ts';
import { matches } from './match.ts';
import { type HostPattern, parseRule, type Rule } from './rule.ts';
import type { HttpTarget } from './target.ts';

/**
 * Reads one of the places that a secret is bound to: an allow rule that names its scheme, host and
 * port, so that it is decided with no DNS query. Throws an error that says why, if it is not one.
 */
export async function parseOrigin(text: string): Promise<Rule> {
  const withScheme = /:\/\/|(^|\s)\//.test(text) ? text : text.replace(/\S+\s*$/, 'https://$&');
  const rule = await parseRule(withScheme, 'allow');
  if (rule.scheme === 'tcp') throw new Error('the scheme is not https or http');
  // With a scheme before it, 10.0.0.0/8 reads as one address and a path.
  if (rule.host.kind === 'range' && withScheme !== text && /^\/\d+$/.test(rule.path ?? '')) {
    throw new Error('a range of addresses is too wide. Name each host');
  }
  return { ...rule, host: byName(rule.host) };
}

function byName(host: HostPattern): HostPattern {
  switch (host.kind) {
    case 'name':
      return host;
    case 'range':
      // As a name it matches that address alone, and no other that wraps it or resolves to it.
      return { kind: 'name', name: host.cidr[0].toString() };
    case 'subdomains':
      if (host.suffix.includes('.', 1) || isLocalhost(host.suffix)) return host;
      throw new Error('a whole top-level domain is too wide. Name the domain');
    default:
      throw new Error('expected a host, *.domain or a URL prefix, with no other pattern');
  }
}

/** Whether a secret with these origins may be sent with this request. */
export function isBound(origins: readonly Rule[], target: HttpTarget): boolean {
  return origins.some((rule) => matches(rule, target));
}

/** Whether the target's server may have been sent such a secret, at any path or by any method. */
export function sharesOrigin(origins: readonly Rule[], target: HttpTarget): boolean {
  return origins.some((rule) => matches({ ...rule, path: undefined, methods: undefined }, target));
}
