import ipaddr from 'ipaddr.js';

export type Ip = ipaddr.IPv4 | ipaddr.IPv6;

export type AddressClass = 'public' | 'loopback' | 'private' | 'CGNAT' | 'reserved' | 'link-local';

export interface Address {
  /** What to dial. */
  text: string;
  /** What to judge: an IPv4 address that is wrapped in IPv6 counts as itself. */
  ip: Ip;
  class: AddressClass;
  /** The special range that it lies in, as a CIDR. */
  range?: string;
}

/** The first match decides. Cloud metadata services count as link-local wherever they sit. */
const RANGES = Object.entries({
  'link-local': [
    '169.254.0.0/16',
    'fe80::/10',
    '100.100.100.200/32', // Alibaba
    '168.63.129.16/32', // Azure
    '192.0.0.192/32', // Oracle
    'fd00:ec2::/32', // AWS
    'fd20:ce::254/128', // Google
  ],
  loopback: ['127.0.0.0/8', '::1/128'],
  private: ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7', 'fec0::/10'],
  CGNAT: ['100.64.0.0/10'],
  reserved: [
    '0.0.0.0/8',
    '192.0.0.0/24',
    '192.0.2.0/24',
    '192.88.99.0/24',
    '198.18.0.0/15',
    '198.51.100.0/24',
    '203.0.113.0/24',
    '224.0.0.0/3',
    '2001::/23',
    '2001:db8::/32',
    '3fff::/20',
    // Everything outside 2000::/3, the only IPv6 block given out for global use.
    '::/3',
    '4000::/2',
    '8000::/1',
  ],
} satisfies Partial<Record<AddressClass, string[]>>).flatMap(([name, ranges]) =>
  ranges.map((range) => ({ name: name as AddressClass, range, cidr: ipaddr.parseCIDR(range) })),
);

const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const SIX_TO_FOUR = ipaddr.parseCIDR('2002::/16');

export function inRange(ip: Ip, [base, bits]: [Ip, number]): boolean {
  return ip.kind() === base.kind() && ip.match(base, bits);
}

export function parseAddress(text: string): Address {
  // Dialling the unspecified address reaches this machine.
  if (text === '0.0.0.0') return parseAddress('127.0.0.1');
  if (text === '::') return parseAddress('::1');
  const plain = ipaddr.process(text);
  if (plain.kind() === 'ipv4' && text.includes(':')) return parseAddress(plain.toString());

  const ip = unwrap(plain);
  const special = RANGES.find(({ cidr }) => inRange(ip, cidr));
  return { text, ip, class: special?.name ?? 'public', range: special?.range };
}

function unwrap(ip: Ip): Ip {
  if (inRange(ip, NAT64)) return new ipaddr.IPv4(ip.toByteArray().slice(12));
  if (inRange(ip, SIX_TO_FOUR)) return new ipaddr.IPv4(ip.toByteArray().slice(2, 6));
  return ip;
}

const LOCALHOST = ['127.0.0.1', '::1'].map(parseAddress);

export function isLocalhost(host: string): boolean {
  return host === 'localhost' || host.endsWith('.localhost');
}

/** For a normalised host, in which any IPv4 spelling has become dotted decimal. */
export function isIpLiteral(host: string): boolean {
  return host.includes(':') || /^[\d.]+$/.test(host);
}

/** The addresses of a host that needs no DNS: an IP literal, or `localhost` (RFC 6761). */
export function fixedAddresses(host: string): readonly Address[] | undefined {
  if (isIpLiteral(host)) return [parseAddress(host)];
  return isLocalhost(host) ? LOCALHOST : undefined;
}
