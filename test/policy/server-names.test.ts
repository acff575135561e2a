import { expect, test } from 'vitest';
import { TOOL_NAME } from '../../src/authoring/names.ts';
import { mayBeOf, prefixed } from '../../src/policy/server-names.ts';
import { fc } from '../support/property.ts';

test.each([
  ['fs', {}, 'read_text_file', /^fs_read_text_file$/],
  ['ev', {}, 'get-sum', /^ev_get-sum$/],
  ['fs', { prefix: 'disk' }, 'read', /^disk_read$/],
  ['fs', { prefix: 'disk_' }, 'read', /^disk_read$/],
  ['fs', { prefix: '' }, 'read', /^read$/],
  ['@acme/Big Server', {}, 'read', /^acme_Big_Server_read$/],
  ['21st', {}, 'read', /^mcp21st_read$/],
  ['fs', {}, 'files.read', /^fs_files_read_[\da-f]{6}$/],
  [
    'a-server-with-quite-a-long-key',
    {},
    'list_pull_request_files',
    /^a-server-wi_list_pull_request_files_/,
  ],
])('%s %j %s', (key, setting, original, expected) => {
  expect(prefixed(key, setting, original)).toMatch(expected);
});

test('any two names stay apart, and are safe for clients', () => {
  const names = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 80 }),
    fc.string({ unit: fc.constantFrom('.', '_', '/', 'a'.repeat(30)), maxLength: 4 }),
  );
  fc.assert(
    fc.property(names, names, names, (key, a, b) => {
      const name = prefixed(key, {}, a);
      expect(name).toMatch(TOOL_NAME);
      expect(mayBeOf(key, {}, name)).toBe(true);
      expect(name === prefixed(key, {}, b)).toBe(a === b);
    }),
  );
});
