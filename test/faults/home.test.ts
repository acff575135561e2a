import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listAuditFiles } from '../../src/store/audit/files.ts';
import { listCacheFiles } from '../../src/store/cache/files.ts';
import { runCli } from '../support/client.ts';
import { auditOf, scratchHome } from '../support/home.ts';
import { cappedServer, faultOrigin } from './home-server.ts';

/* A full and a read-only disk need a mount, and are in test/system/home-disk.test.ts. */

async function setUp(limit?) {
  const origin = await faultOrigin();
  const home = scratchHome(origin.settings(limit));
  const another = () => cappedServer(home, origin);
  return { origin, home, another, ...(await another()) };
}

const ticketFiles = ({ limits }) =>
  readdirSync(limits)
    .filter((name) => name.endsWith('http_request'))
    .map((name) => join(limits, name));

test.runIf(process.platform === 'linux')(
  'a record that is torn as it is written costs its own call, and no other record',
  async () => {
    const { home, origin, pid, get } = await setUp();
    const limitFiles = (bytes) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);
    const running = get('/never').catch(String);
    await vi.waitUntil(() => origin.requests.length > 0, 15_000);

    const [{ path, size }] = listAuditFiles(home);
    limitFiles(size + 20);
    await expect(get('/torn')).rejects.toThrow(/not made.*could not be audited: the disk is full/);
    expect(statSync(path).size).toBe(size + 20);
    limitFiles('unlimited');
    await get('/after');
    origin.close();
    await running;

    expect(origin.requests.map(({ url }) => url)).toEqual(['/never', '/after']);
    expect(await auditOf(home)).toMatchObject([{ status: 'NETWORK' }, { status: 'OK' }]);
  },
);

test('an audit whose last line a crash tore is read, and added to', async () => {
  const { home, client, get, another } = await setUp();
  await get();
  await get();
  await client.close();
  const [{ path, size }] = listAuditFiles(home);
  truncateSync(path, size - 20);

  await (await another()).get();
  const { stdout } = await runCli(home, 'audit', '--json');
  const calls = stdout.trim().split('\n');
  expect(calls.map((line) => JSON.parse(line).status)).toEqual(['OK', 'UNKNOWN', 'OK']);
});

test('after a torn ticket, old and new servers still share one limit', async () => {
  const { home, admitted, another } = await setUp('10/h');
  expect(await admitted(3)).toBe(3);
  for (const path of ticketFiles(home)) appendFileSync(path, readFileSync(path).subarray(0, 5));
  expect(await admitted(3)).toBe(3);
  expect(await (await another()).admitted(10)).toBe(4);
  expect(await admitted(1)).toBe(0);
});

test.each([
  ['emptied', truncateSync],
  ['removed', rmSync],
])('once the tickets are %s, all servers count afresh together', async (_how, damage) => {
  const { home, admitted, another } = await setUp('10/h');
  await admitted(3);
  for (const path of ticketFiles(home)) damage(path);
  expect(await admitted(6)).toBe(6);
  expect(await (await another()).admitted(10)).toBe(4);
});

test('limits that cannot be counted stop only the calls that have one', async () => {
  const origin = await faultOrigin();
  const home = scratchHome(origin.settings());
  writeFileSync(join(home.root, 'limits'), 'in the way');
  const { get, call } = await cappedServer(home, origin);
  await expect(get()).rejects.toThrow(/not made.*rate limit cannot be checked.*Make .* writable/);
  await call('get_current_time');
  rmSync(join(home.root, 'limits'));
  await get();
  expect(origin.requests).toHaveLength(1);
});

test('a damaged cache entry is a miss, and is replaced', async () => {
  const { home, get } = await setUp();
  await get('/cached');
  const damages = [
    (path) => truncateSync(path, statSync(path).size - 1),
    (path) => truncateSync(path),
    (path) => appendFileSync(path, 'x'),
    (path) => writeFileSync(path, readFileSync(path, 'utf8').replace(/hello$/, 'jello')),
    (path) => writeFileSync(path, Buffer.alloc(4096)),
    // Sparse, so it takes no disk.
    (path) => truncateSync(path, 2 ** 30),
  ];
  for (const damage of damages) {
    const [{ path }] = listCacheFiles(home);
    damage(path);
    expect(await get('/cached')).toMatchObject({ cache: 'miss', body: 'hello' });
    expect(await get('/cached')).toMatchObject({ cache: 'hit', body: 'hello' });
  }
});

test('settings that are cut at any byte refuse calls, until the rest is written', async () => {
  const { home, origin, client, get } = await setUp();
  const text = JSON.stringify(origin.settings());
  for (let length = 0; length < text.length; length++) {
    writeFileSync(home.config, text.slice(0, length));
    await expect(get()).rejects.toThrow(/^CONFIG: Calls are refused until .*config\.json/);
  }
  expect((await client.listTools()).tools.length).toBeGreaterThan(0);
  expect(origin.requests).toEqual([]);
  appendFileSync(home.config, text.slice(-1));
  expect(await get()).toMatchObject({ status: 200 });
});
