import { expect, test } from 'vitest';
import { parseAddress } from '../../src/policy/address.ts';
import { matches, matching } from '../../src/policy/match.ts';
import { parseRule } from '../../src/policy/rule.ts';
import { httpTarget } from '../../src/policy/target.ts';
import { fc } from '../support/property.ts';

const RULES = [
  '*',
  'a.test',
  'a.test:8443',
  '*.a.test',
  'localhost',
  '10.0.0.0/8',
  '127.0.0.1',
  'POST a.test',
  'https://a.test/x',
  '/^b\\./',
  '/:8443$/',
  '/^https://a.test/y/',
];

// Nothing here is dialled or looked up.
test.each(['allow', 'deny'] as const)(
  'earlier targets never change which %s rules match',
  async (effect) => {
    const rules = await Promise.all(RULES.map((text) => parseRule(text, effect)));
    const parts = fc.tuple(
      fc.constantFrom('GET', 'POST'),
      fc.constantFrom('a.test', 'b.a.test', 'localhost'),
      fc.constantFrom('', ':8443'),
      fc.constantFrom('/x', '/y', '/x/..%2fy'),
      fc.constantFrom('', '10.0.0.1', '127.0.0.1', '192.0.2.1'),
    );
    fc.assert(
      fc.property(parts, ([method, host, port, path, ip]) => {
        const target = httpTarget(method, new URL(`https://${host}${port}${path}`));
        const address = ip ? parseAddress(ip) : undefined;
        expect(matching(rules, target, address)).toEqual(
          rules.filter((rule) => matches(rule, target, address)),
        );
      }),
    );
  },
);
