import { expect, test } from 'vitest';
import { matches } from '../../src/policy/match.ts';
import { narrowestRule } from '../../src/policy/narrowest.ts';
import { parseRule } from '../../src/policy/rule.ts';
import { accessOf, httpTarget, targetOf, urlOf } from '../../src/policy/target.ts';
import { fc } from '../support/property.ts';

const targetAt = (url) => httpTarget('POST', new URL(url));

test.each([
  ['http://app.test:3000/api/users?page=2', 'POST http://app.test:3000/api/users'],
  ['http://app.test/', 'POST http://app.test'],
  ['http://[::1]:81/a/', 'POST http://[::1]:81/a'],
  ['http://app.test/a/*/b', 'POST http://app.test/a'],
  ['http://app.test/a/1,2', 'POST http://app.test/a'],
  ['http://app.test/a/..%2f..%2fb', 'POST http://app.test'],
  [`http://app.test/hook/ghp_${'a'.repeat(30)}/run`, 'POST http://app.test/hook'],
])('%s is allowed by %s', (url, rule) => {
  expect(narrowestRule(targetAt(url))).toBe(rule);
});

test('the rule is always valid, covers its target, and covers no other method or port', async () => {
  const unit = fc.constantFrom(...'ab/./%2e%2F;,* \\?#é$'.split(/(?<!%.?)/));
  await fc.assert(
    fc.asyncProperty(fc.string({ unit }), async (path) => {
      const target = targetAt(`http://app.test:81/${path}`);
      const rule = await parseRule(narrowestRule(target), 'allow');
      const others = [target, { ...target, method: 'GET' }, { ...target, port: 82 }];
      expect(others.map((other) => matches(rule, other))).toEqual([true, false, false]);
    }),
  );
});

test.each([targetAt('https://app.test/a%20b'), { kind: 'send', host: '::1', port: 80 } as const])(
  'a target comes back from its audit record',
  (target) => {
    expect(targetOf({ target: urlOf(target), access: accessOf(target) })).toEqual(target);
  },
);
