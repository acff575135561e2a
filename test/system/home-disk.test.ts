import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { homeAt } from '../../src/store/home.ts';
import { cappedServer, faultOrigin } from '../faults/home-server.ts';
import { runCli } from '../support/client.ts';
import { auditOf, configure, scratchDirectory } from '../support/home.ts';
import { fixture } from '../support/hosting.ts';
import { eventually } from '../support/service.ts';

const MEGABYTE = 2 ** 20;

/** A home on a disk of 32 MB. It is mounted in a namespace of its own, which ends with the test. */
async function setUp() {
  const point = scratchDirectory();
  const script = 'mount -t tmpfs -o size=32m,mode=700 home "$0" && echo && exec cat';
  const holder = spawn('unshare', ['--mount', 'sh', '-c', script, point]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'data');

  const home = homeAt(`/proc/${holder.pid}/root${point}`);
  const origin = await faultOrigin();
  configure(home, { ...origin.settings('1000/h'), servers: { fx: fixture().entry } });
  const ballast = join(home.root, 'ballast');
  return {
    home,
    origin,
    start: () => cappedServer(home, origin),
    remount: (mode) =>
      execFileSync('nsenter', [
        '-m',
        '-t',
        `${holder.pid}`,
        'mount',
        '-o',
        `remount,${mode}`,
        point,
      ]),
    fill(leftBytes = 0) {
      const { bavail, bsize } = statfsSync(home.root);
      try {
        writeFileSync(ballast, Buffer.alloc(bavail * bsize - leftBytes));
      } catch (error) {
        // A server has taken a page meanwhile.
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(ballast),
  };
}

const NOT_AUDITED = /^FAILED: The call was not made, because it could not be audited: .* Make /;

async function expectAllToWork({ get, call }) {
  await get('/cached/anew');
  expect(await get('/cached/anew')).toMatchObject({ cache: 'hit' });
  const { handle } = await get('/bytes/100000');
  expect(await call('read_result', { handle, offset: 99_995 })).toMatchObject({ body: 'word ' });
  expect(await eventually(() => call('fx_echo', { text: 'back' }))).toEqual({ text: 'back' });
}

test.each([
  ['full', ({ fill }) => fill(), ({ free }) => free()],
  ['read-only', ({ remount }) => remount('ro'), ({ remount }) => remount('rw')],
])('a server that starts on a %s home says so, and recovers', async (_how, cause, lift) => {
  const disk = await setUp();
  cause(disk);
  const server = await disk.start();
  await expect(server.get()).rejects.toThrow(NOT_AUDITED);
  await expect(server.call('fx_echo', { text: 'lost' })).rejects.toThrow(NOT_AUDITED);
  expect(disk.origin.requests).toEqual([]);
  expect((await runCli(disk.home, 'doctor')).stdout).toMatch(
    /FAIL +store +The audit cannot be written/,
  );

  lift(disk);
  await expectAllToWork(server);
});

test('a disk that fills under a server stops its calls with none unrecorded', async () => {
  const { home, origin, start, fill, free } = await setUp();
  const server = await start();
  await server.get('/first');
  fill();
  // The last page of each open file still has some room.
  const outcomes = [];
  for (let index = 0; index < 60; index++)
    outcomes.push(await server.get(`/cached/${index}`).catch(({ message }) => message));
  expect(outcomes[0]).toMatchObject({ status: 200, body: 'hello' });
  expect(outcomes.at(-1)).toMatch(NOT_AUDITED);
  expect(readdirSync(home.audit).length).toBeLessThanOrEqual(2);

  free();
  await expectAllToWork(server);
  const audited = (await auditOf(home)).map((call) => call.arguments.url);
  expect(origin.requests.filter(({ url }) => !audited.includes(origin.url + url))).toEqual([]);
});

test('long results leave room for the audit, so other calls go on', async () => {
  const { home, start, fill, free } = await setUp();
  const server = await start();
  fill(14 * MEGABYTE);
  for (const bytes of [20 * MEGABYTE, 8 * MEGABYTE]) {
    const outcome = await server.get(`/bytes/${bytes}`).catch(({ message }) => message);
    expect(JSON.stringify(outcome)).toContain('nearly full');
  }
  expect(readdirSync(home.results)).toEqual([]);
  const notes = [];
  for (let index = 0; index < 20; index++)
    notes.push((await server.get(`/bytes/${MEGABYTE}`)).note);
  expect(notes.at(-1)).toMatch(/^The rest could not be stored: .* is nearly full/);
  expect(await auditOf(home)).toHaveLength(22);

  free();
  await expectAllToWork(server);
});
