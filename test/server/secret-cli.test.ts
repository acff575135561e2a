import { cpSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readRecord, storedNames } from '../../src/store/secrets/records.ts';
import { SERVER } from '../support/client.ts';
import { scratchDirectory, scratchHome } from '../support/home.ts';
import { secretCli, TRACES, VALUE } from '../support/secrets.ts';

// Every `set` here has --file, or no keychain library, so none can reach a real keychain.

const set = (home, name, input) => secretCli(home, ['set', name, '--file'], { input });

test('sets, lists and deletes, and prints no value', async () => {
  const home = scratchHome({
    secrets: { api: { origins: ['api.example.com'] }, ci: { env: 'CI_TOKEN' }, later: {} },
  });
  const runs = [await set(home, 'api', `${VALUE}\r\n`), await set(home, 'spare', ' two\nlines \n')];
  expect(readRecord(home, 'api')).toMatchObject({ value: VALUE });
  expect(readRecord(home, 'spare')).toMatchObject({ value: ' two\nlines ' });
  expect(runs[1].stdout).toContain('bind it to an origin');

  const listed = await secretCli(home, ['list']);
  expect(
    listed.stdout
      .trim()
      .split('\n')
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ['NAME', 'VALUE', 'ORIGINS'],
    ['api', 'file', 'https://api.example.com'],
    ['ci', 'env', '(none)'],
    ['later', 'not set', '(none)'],
    ['spare', 'file', '(not in the settings)'],
  ]);
  expect(JSON.stringify([runs, listed])).not.toMatch(TRACES);

  expect((await secretCli(home, ['delete', 'api'])).code).toBe(0);
  expect(storedNames(home)).toEqual(['spare']);
});

test.each([
  ['a value as an argument', ['set', 'api', VALUE, '--file'], 'x', /never an argument/],
  [
    'a value that looks like an option',
    ['set', 'api', `--value=${VALUE}`, '--file'],
    'x',
    /never an argument/,
  ],
  ['an empty value', ['set', 'api', '--file'], '\n', /is empty/],
  ['a huge value', ['set', 'api', '--file'], 'x'.repeat(2 ** 20), /over 64 KB/],
  ['a path as a name', ['set', '../config', '--file'], 'x', /name is up to 64/],
  ['a value that would not be used', ['set', 'ci', '--file'], 'x', /Remove secrets\.ci\.env/],
  ['to delete what is not there', ['delete', 'api'], '', /No value is stored/],
])('refuses %s', async (_what, args, input, message) => {
  const home = scratchHome({ secrets: { ci: { env: 'CI_TOKEN' } } });
  const { code, stderr } = await secretCli(home, args, { input });
  expect(code).not.toBe(0);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(TRACES);
  expect(storedNames(home)).toEqual([]);
});

test('a value can be stored while the settings still hold it', async () => {
  const home = scratchHome({ secrets: { api: { value: VALUE } } });
  expect((await set(home, 'api', VALUE)).code).toBe(0);
});

test('with no keychain library for the platform, the file is used, and that is said', async () => {
  const copy = scratchDirectory();
  cpSync(dirname(SERVER), copy, { recursive: true, filter: (path) => !path.endsWith('.node') });
  writeFileSync(join(copy, 'package.json'), '{"type": "module"}');
  const script = join(copy, 'toolgate.js');
  const { stdout } = await secretCli(scratchHome(), ['set', 'api'], { input: VALUE, script });
  expect(stdout).toMatch(/owner-only file .*no OS keychain here: its library does not load/);
});
