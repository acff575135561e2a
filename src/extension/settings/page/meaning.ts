import { isLocalhost } from '../../../policy/address.ts';
import type { Rule } from '../../../policy/rule.ts';

/** What a rule covers, in words, so that one which is wider than meant shows as it is typed. */
export function meaningOf(rule: Rule): string {
  const { methods, scheme, host, port, path } = rule;
  const traffic =
    scheme === 'tcp'
      ? 'TCP checks and data'
      : [methods?.join(', '), scheme?.toUpperCase()].filter(Boolean).join(' over ') || 'Anything';
  const anyPort = host.kind === 'regex' ? undefined : 'any port';
  const parts = [hostsOf(rule), port ? `port ${port}` : anyPort, path && `under ${path}`];
  return `${traffic} to ${parts.filter(Boolean).join(', ')}`;
}

function hostsOf({ host, effect }: Rule): string {
  // A pattern never admits an address that is not public.
  const any = effect === 'allow' ? 'any public' : 'any';
  switch (host.kind) {
    case 'any':
      return `${any} host`;
    case 'name':
      return host.name === 'localhost' ? 'this machine' : host.name;
    case 'subdomains':
      return `${isLocalhost(host.suffix) ? 'any' : any} host under ${host.suffix.slice(1)}`;
    case 'range':
      return host.single ? String(host.cidr[0]) : `any address in ${host.cidr.join('/')}`;
    case 'regex':
      return `${any} ${host.subject === 'url' ? 'URL' : 'host'} that matches`;
  }
}
