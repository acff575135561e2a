import { BlockList } from 'node:net';
import { expect, test } from 'vitest';
import { parseAddress } from '../../src/policy/address.ts';
import { matches } from '../../src/policy/match.ts';
import { parseRule } from '../../src/policy/rule.ts';
import { httpTarget } from '../../src/policy/target.ts';
import { fc } from '../support/property.ts';

// Nothing here is dialled or looked up: these are pure functions of the text.

/** Each is the start or the end of another, so that a match that ignores boundaries shows. */
const word = fc.constantFrom('a', 'aa');
const words = (minLength) => fc.array(word, { minLength, maxLength: 3 });
const effects = fc.constantFrom('allow', 'deny');
const startsWith = (list, start) => start.every((item, index) => list[index] === item);
const dotted = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');

async function covers(rule, effect, url, { method = 'GET', address = undefined } = {}) {
  const target = httpTarget(method, new URL(url));
  return matches(await parseRule(rule, effect), target, address && parseAddress(address));
}

test('a name matches only itself, and a wildcard only whole labels below it', async () => {
  await fc.assert(
    fc.asyncProperty(words(1), words(1), effects, async (named, asked, effect) => {
      const name = `${named.join('.')}.test`;
      const url = `https://${asked.join('.').toUpperCase()}.test./`;
      const isWithin = startsWith(asked.toReversed(), named.toReversed());
      expect(await covers(name, effect, url)).toBe(isWithin && asked.length === named.length);
      expect(await covers(`*.${name}`, effect, url)).toBe(isWithin && asked.length > named.length);
      expect(await covers(`*.${name}`, effect, url.replace('.test.', '.test.other'))).toBe(false);
    }),
  );
});

test('a URL prefix matches whole segments', async () => {
  await fc.assert(
    fc.asyncProperty(words(0), words(0), effects, async (prefix, path, effect) => {
      const [rule, url] = [prefix, path].map((parts) => `https://a.test/${parts.join('/')}`);
      expect(await covers(rule, effect, url)).toBe(startsWith(path, prefix));
    }),
  );
});

test('a disguised path stays within a denied prefix, and cannot leave an allowed one', async () => {
  const slash = fc.constantFrom('/', '//', '%2F', '%252f', '%5C', ';x=1/', '/x/..%2F');
  const name = fc.constantFrom('admin', 'ADMIN', '%61dmin', '%2561dmin');
  const up = fc.constantFrom('..%2F', '%2e%2e%2f', '..%5C', '..;/', '%252e%252e/');
  await fc.assert(
    fc.asyncProperty(slash, name, up, async (between, last, climb) => {
      const url = `https://a.test/v1${between}${last}`;
      expect(await covers('https://a.test/v1/admin', 'deny', url)).toBe(true);
      expect(await covers('https://a.test/v1', 'allow', `https://a.test/v1/${climb}x`)).toBe(false);
    }),
  );
});

test('every part that a rule gives must agree', async () => {
  const request = fc.record({
    method: fc.constantFrom('GET', 'POST'),
    scheme: fc.constantFrom('http', 'https'),
    port: fc.constantFrom(80, 443, 8443),
  });
  const urlOf = ({ scheme, port }) => `${scheme}://a.test:${port}/`;
  await fc.assert(
    fc.asyncProperty(request, request, effects, async (given, asked, effect) => {
      const agree = (...parts) => parts.every((part) => given[part] === asked[part]);
      const covered = (rule) => covers(rule, effect, urlOf(asked), asked);
      expect(await covered(`a.test:${given.port}`)).toBe(agree('port'));
      expect(await covered(`${given.method},PUT a.test`)).toBe(agree('method'));
      expect(await covered(`${given.scheme}://a.test:*`)).toBe(agree('scheme'));
      const whole = `${given.method} ${urlOf(given)}`;
      expect(await covered(whole)).toBe(agree('method', 'scheme', 'port'));
    }),
  );
});

test('a CIDR matches the addresses that share its leading bits', async () => {
  const bit = fc.integer({ min: 0, max: 31 });
  await fc.assert(
    fc.asyncProperty(fc.nat(2 ** 31 - 1), bit, bit, effects, async (low, last, flipped, effect) => {
      const base = 2 ** 31 + low;
      const address = dotted(base ^ (1 << (31 - flipped)));
      fc.pre(address !== '0.0.0.0');
      const rule = `${dotted(base)}/${last + 1}`;
      expect(await covers(rule, effect, 'https://a.test/', { address })).toBe(flipped > last);
    }),
  );
});

/** From IANA's registry of special-purpose addresses, with multicast. */
const SPECIAL = {
  loopback: '127.0.0.0/8',
  private: '10.0.0.0/8 172.16.0.0/12 192.168.0.0/16',
  CGNAT: '100.64.0.0/10',
  'link-local': '169.254.0.0/16',
  reserved:
    '0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 ' +
    '203.0.113.0/24 224.0.0.0/4 240.0.0.0/4',
};
const RANGES = Object.entries(SPECIAL).flatMap(([name, cidrs]) =>
  cidrs.split(' ').map((cidr) => {
    const [base, bits] = cidr.split('/');
    const list = new BlockList();
    list.addSubnet(base, Number(bits));
    const start = Buffer.from(base.split('.').map(Number)).readUInt32BE();
    return { name, list, edges: [start, start + 2 ** (32 - Number(bits))] };
  }),
);

test("an IPv4 address has its range's class, also at the edges and when wrapped in IPv6", () => {
  const nearEdge = fc
    .tuple(fc.constantFrom(...RANGES.flatMap(({ edges }) => edges)), fc.constantFrom(-1, 0, 1))
    .map(([edge, step]) => (edge + step) >>> 0);
  fc.assert(
    fc.property(fc.oneof(nearEdge, fc.nat(2 ** 32 - 1)), (number) => {
      fc.pre(number > 0);
      const address = dotted(number);
      const expected = RANGES.find(({ list }) => list.check(address))?.name ?? 'public';
      const hex = `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;
      for (const form of [address, `::ffff:${hex}`, `64:ff9b::${hex}`, `2002:${hex}::1`])
        expect(parseAddress(form).class, form).toBe(expected);
    }),
    { numRuns: 2000 },
  );
});

test('no IPv6 address outside 2000::/3 is public, unless it wraps one that is', () => {
  fc.assert(
    fc.property(fc.nat(0xffff), fc.integer({ min: 1, max: 0xfffe }), (first, last) => {
      fc.pre(first >> 13 !== 1);
      expect(parseAddress(`${first.toString(16)}::${last.toString(16)}`).class).not.toBe('public');
    }),
  );
});
