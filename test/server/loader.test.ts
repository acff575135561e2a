import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BUSY_AFTER } from '../../src/server/tier-up.ts';
import { SERVER } from '../support/client.ts';
import { scratchDirectory } from '../support/home.ts';

/** A copy of the build that has never run. */
function install() {
  const root = scratchDirectory();
  const filter = (path) => !/bytecode|sqlite|\.node$/.test(path.slice(dirname(SERVER).length));
  cpSync(dirname(SERVER), root, { recursive: true, filter });
  writeFileSync(join(root, 'package.json'), '{"type": "module"}');
  const shelf = join(root, 'chunks', 'bytecode');
  const stored = () =>
    readdirSync(shelf, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.cjs'))
      .map((name) => join(shelf, name));
  function ping(flags = [], count = 1) {
    const args = [...flags, join(root, 'toolgate.js'), '--home', join(root, 'home')];
    const input = '{"id":1,"method":"ping"}\n'.repeat(count);
    const options = { input, encoding: 'utf8', env: { HOME: root } };
    const { stdout, stderr, status } = spawnSync(process.execPath, args, options);
    const valuesIn = (text) =>
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    expect(status).toBe(0);
    expect(valuesIn(stdout)).toEqual(Array(count).fill({ jsonrpc: '2.0', id: 1, result: {} }));
    // V8 complains here of a flag that it does not know.
    expect(valuesIn(stderr).map(({ level }) => level)).toEqual(['info']);
  }
  return { shelf, stored, ping };
}

const runsIn = (path) => readFileSync(path).readUInt32LE(4);

test('each run builds on the bytecode of the last, up to the eighth', () => {
  const { stored, ping } = install();
  for (let run = 1; run <= 9; run++) {
    ping();
    expect(new Set(stored().map(runsIn))).toEqual(new Set([Math.min(run, 8)]));
  }
});

test.each([
  ['damaged', (bytes) => bytes.fill(0xff, bytes.length >> 1)],
  ['cut short', (bytes) => bytes.subarray(0, 100)],
  ['empty', () => ''],
])('bytecode that is %s is made afresh', (_how, spoil) => {
  const { stored, ping } = install();
  ping();
  for (const path of stored()) writeFileSync(path, spoil(readFileSync(path)));
  ping();
  expect(new Set(stored().map(runsIn))).toEqual(new Set([1]));
});

test('the server runs where its bytecode cannot be kept', () => {
  const { shelf, ping } = install();
  writeFileSync(shelf, 'not a folder');
  ping();
  expect(readFileSync(shelf, 'utf8')).toBe('not a folder');
});

test("runs under other flags leave each other's bytecode alone", () => {
  const { stored, ping } = install();
  for (let run = 1; run <= 2; run++) {
    ping();
    ping(['--max-old-space-size=200']);
  }
  expect(new Set(stored().map(runsIn))).toEqual(new Set([2]));
});

test('a server that gets busy, and so sets a flag, still adds to the bytecode', () => {
  const { stored, ping } = install();
  ping();
  const quiet = stored();
  ping([], BUSY_AFTER);
  ping();
  expect(Math.min(...quiet.map(runsIn))).toBe(3);
});
