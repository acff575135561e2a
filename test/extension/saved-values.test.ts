import { expect, test } from 'vitest';
import { savedIn } from '../../src/extension/settings/saved-values.ts';

const DENY = 'toolgate.network.deny';

test('it gives our settings, past comments and trailing commas', () => {
  const text = `\uFEFF{ // mine\n "editor.tabSize": 2, "${DENY}": ["a.example",], }`;
  expect([...savedIn(text)]).toEqual([[DENY, ['a.example']]]);
});

test.each([
  ['an empty text, as in a remote window', ''],
  ['a damaged text', `{ "${DENY}": ["a.example" }`],
  ['a repeated key', `{ "${DENY}": ["a.example"], "${DENY}": [] }`],
  ['a map with an entry set apart', '{ "toolgate.tools": {}, "toolgate.tools.sql_query": "off" }'],
  ['a setting that is also nested', `{ "${DENY}": [], "toolgate.network": { "deny": ["a"] } }`],
])('%s is left to the editor', (_what, text) => {
  expect(savedIn(text).size).toBe(0);
});
