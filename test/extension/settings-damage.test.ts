import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { damageIn } from '../../src/extension/settings/damage.ts';
import { compileValues, publish } from '../../src/extension/settings/publish.ts';
import { startEngine } from '../support/engine.ts';
import { scratchHome } from '../support/home.ts';
import { startOrigin } from '../support/origin.ts';
import { fc } from '../support/property.ts';

const file = (...lines) => ['{', ...lines, '}'].join('\n');
const DENY = '  "toolgate.network.deny": ["a.test", "b.test"],';

test.each([
  ['no file', ''],
  ['comments and a trailing comma', file('// "toolgate.timeout": 5', DENY)],
  ["another setting's missing comma", file('"editor.tabSize": 2', DENY, '"a": 1 "b": 2')],
  ['a setting in a comment, beside a fault', file('/*', DENY, '*/', '"a": 1 "b": 2')],
  ["another setting's repeat", file('"a": 1,', '"a": 2,', DENY)],
])('%s is no damage', (_what, text) => {
  expect(damageIn(text)).toEqual([]);
});

test.each([
  [file('"toolgate.network.deny": [a.test]'), 'deny is not valid JSON at line 2 of settings.json'],
  [file('"a": 1,', '"toolgate.network.deny": ["a.test]'), 'is not valid JSON at line 3'],
  [file(DENY, DENY), 'toolgate.network.deny is set again at line 3'],
  [file('"[json]": {', DENY), 'toolgate.network.deny is not read, because of a syntax error'],
  [file('toolgate.network.deny: ["a.test"]'), 'toolgate.network.deny is not read'],
])('%j is reported with its place', (text, problem) => {
  expect(damageIn(text)).toEqual([expect.stringContaining(problem)]);
});

test('no lost quote, bracket, colon or comma drops a deny rule unreported', async () => {
  const text = file('  "[json]": { "a": [1, "x"] },', DENY, '  "editor.tabSize": 2');
  const marks = [...text.matchAll(/["[\]{}:,]/g)].map(({ index }) => index);
  await fc.assert(
    fc.asyncProperty(fc.subarray(marks, { minLength: 1, maxLength: 2 }), async (lost) => {
      const broken = text.replaceAll(/./g, (mark, index) => (lost.includes(index) ? '' : mark));
      const deny = parse(broken)?.['toolgate.network.deny'];
      const { ok } = await compileValues({ network: { deny } });
      const reported = !ok || damageIn(broken).length > 0;
      expect(reported || String(deny) === 'a.test,b.test', broken).toBe(true);
    }),
    { numRuns: 3000 },
  );
});

test('damage stops every call, and is reported as invalid settings are', async () => {
  const [home, origin] = [scratchHome(), await startOrigin((_, response) => response.end())];
  const published = await publish(home, { network: { allow: [origin.host] } }, file(DENY, DENY));
  expect(published.config).toBeUndefined();
  expect(published.problems).toEqual([expect.stringContaining('is set again')]);
  await expect(startEngine({}, { home }).http(origin.url)).rejects.toThrow(/^DENIED/);
});
