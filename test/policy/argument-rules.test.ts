import { posix } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parsePattern } from '../../src/policy/argument-patterns.ts';
import {
  compileRule,
  judge,
  problemsInRules,
  writtenRules,
} from '../../src/policy/argument-rules.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';
import { fc } from '../support/property.ts';

async function judgeBy(rules, { tool = 'write', declares = true } = {}) {
  const compiled = await Promise.all(
    writtenRules('fs', { rules: { [tool]: rules } }).map(compileRule),
  );
  return (input) => judge(compiled, input, () => declares);
}

test.each([
  ['allow', '/work/**', '/work', true],
  ['allow', '/work/**', '/work/a/.b/c\nd', true],
  ['allow', '/work/**', '/workshop/a', false],
  ['allow', '/work/**', '/WORK/a', false],
  ['allow', '/work/**', '/work/../etc', false],
  ['allow', '/work/**', '/work/%2e%2e/etc', false],
  ['allow', '/work/**', '/work/a\\..\\..\\etc', false],
  ['allow', '/work/**', '/work/a..b', true],
  ['allow', '/work/*.md', '/work/a.md', true],
  ['allow', '/work/*.md', '/work/a/b.md', false],
  ['allow', '/work/**/*.md', '/work/b.md', true],
  ['allow', 'a+(b)?', 'a+(b)c', true],
  ['allow', 'regex:main|dev', 'dev', true],
  ['allow', 'regex:main|dev', 'mainframe', false],
  ['allow', 'regex:/work/.*', '/work/../etc', false],
  ['deny', '/work/keys', '/work/keys/id', true],
  ['deny', '/work/keys/', '/work/keys', true],
  ['deny', '/work/keys/**', '/work//./a/../KEYS/id', true],
  ['deny', '/work/keys/**', '/work/%6beys/id', true],
  ['deny', '/work/keys/**', '/work/keyset', false],
  ['deny', '/work/caf\u00e9/**', '/work/cafe\u0301/a', true],
  ['deny', 'C:\\keys\\**', 'c:/keys/id', true],
  ['deny', '.env', '/work/app/.env', true],
  ['deny', '*.pem', 'C:\\a\\b.PEM', true],
  ['deny', '*drop*', 'select 1/2;\nDROP table a', true],
  ['deny', 'https://example.com/admin', 'https://example.com/a/../admin/x', true],
  ['deny', 'regex:\\bdrop\\b', 'a; Drop table', true],
  ['deny', 'regex:\\bdrop\\b', 'dropped', false],
] as const)('%s %s on %j: %s', async (effect, text, value, expected) => {
  expect((await parsePattern(text, effect)).matches(value)).toBe(expected);
});

describe('paths', () => {
  const step = fc.constantFrom('work', 'keys', 'a', '..', '.', '', 'Keys');
  const paths = fc.array(step, { maxLength: 7 }).map((steps) => `/work/${steps.join('/')}`);
  const isIn = (folder, path) => `${posix.resolve(path)}/`.startsWith(`${folder}/`);

  test('what is allowed lies inside the allowed folder, and outside the denied one', async () => {
    const refusal = await judgeBy({
      allow: { path: ['/work/**'] },
      deny: { path: ['/work/keys/**'] },
    });
    fc.assert(
      fc.property(paths, (path) => {
        const isSafe = isIn('/work', path) && !isIn('/work/keys', path.toLowerCase());
        expect(refusal({ path }) === undefined).toBe(isSafe && !path.split('/').includes('..'));
      }),
    );
  });

  test('a deny rule finds its folder under any spelling, at any depth of the arguments', async () => {
    const refusal = await judgeBy({ deny: { '*': ['/work/keys'] } });
    fc.assert(
      fc.property(paths, fc.array(fc.boolean(), { maxLength: 4 }), (path, layers) => {
        const value = layers.reduce<unknown>(
          (inner, list) => (list ? ['x', inner] : { inner }),
          path,
        );
        const spellings = [posix.resolve(path), path].map((one) => `${one.toLowerCase()}/`);
        expect(refusal({ value }) !== undefined).toBe(
          spellings.some((one) => one.startsWith('/work/keys/')),
        );
      }),
    );
  });

  test('a relative path cannot be checked against an absolute deny pattern, so is refused', async () => {
    const refusal = await judgeBy({ deny: { path: ['/work/keys/**'] } });
    for (const path of ['keys/id', '~/keys', 'file:///work/keys/id']) {
      expect(refusal({ path })?.message).toMatch(/must be an absolute path/);
    }
    expect(refusal({})).toBeUndefined();
  });
});

test('deny wins, and the refusal names the rule but not the value', async () => {
  const refusal = await judgeBy({ allow: { name: ['**'] }, deny: { name: ['s*'] } });
  expect(refusal({ name: 'swordfish' })).toEqual({
    rule: 'servers.fs.rules.write.deny.name',
    message:
      'name matches the deny pattern "s*". The user sets this in servers.fs.rules.write.deny.name.',
  });
});

test('every item of a list, and every nested value, must be allowed', async () => {
  const refusal = await judgeBy({ allow: { 'edits.path': ['/work/**'], count: ['1', '2'] } });
  const good = { path: '/work/a' };
  expect(refusal({ count: 2, edits: [good, { path: ['/work/b'] }] })).toBeUndefined();
  expect(refusal({ count: 3, edits: [good] })).toBeDefined();
  for (const edits of [[good, { path: '/etc' }], [good, {}], [], null, { ...good, Path: '/etc' }]) {
    expect(refusal({ count: 1, edits })).toBeDefined();
  }
});

test('an object that is sent as JSON text is looked into', async () => {
  const refusal = await judgeBy({ deny: { 'options.mode': ['force'] } });
  expect(refusal({ options: '{"mode": "force"}' })).toBeDefined();
});

test('an allow rule for every tool requires the argument only of those that have it', async () => {
  const rules = { allow: { path: ['/work/**'] } };
  expect((await judgeBy(rules, { tool: '*' }))({})?.message).toMatch(/must be given/);
  const without = await judgeBy(rules, { tool: '*', declares: false });
  expect(without({})).toBeUndefined();
  expect(without({ path: '/etc' })).toBeDefined();
});

test('patterns that would backtrack for ever get an answer', async () => {
  const refusal = await judgeBy({ deny: { text: ['regex:(a+)+b', '*a*a*a*a*a*a*a*a*b'] } });
  expect(refusal({ text: 'a'.repeat(50_000) })).toBeUndefined();
  expect(refusal({ text: 'a/'.repeat(20_000) + 'c/../'.repeat(20_000) })).toBeUndefined();
});

test('an invalid pattern is named by its place', async () => {
  const rules = { write: { deny: { path: ['ok', 'regex:(?=a)', '', '~/a', '/a/../b'] } } };
  const problems = (await problemsInRules({ fs: { rules } })).map(formatProblem);
  expect(problems).toHaveLength(4);
  expect(problems[0]).toMatch(
    /^servers\.fs\.rules\.write\.deny\.path\[1\] is not a pattern: .*RE2/,
  );
});
