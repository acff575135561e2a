import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { grantsIn } from '../../src/store/approvals.ts';
import { whenFreeSync } from '../../src/store/held-files.ts';
import { auditOf, scratchDirectory, scratchHome } from '../support/home.ts';
import { fixture } from '../support/hosting.ts';
import { eventually } from '../support/service.ts';
import { cappedServer, faultOrigin } from './home-server.ts';

const HOUR = 3_600_000;
const YEAR = 365 * 24 * HOUR;
const PRELOAD = `--require ${JSON.stringify(join(import.meta.dirname, 'clock-shift.cjs'))}`;

async function setUp(limit?, settings = {}) {
  const origin = await faultOrigin();
  const home = scratchHome({ ...origin.settings(limit), ...settings });
  const file = join(scratchDirectory(), 'shift');
  /** Sets the servers' clock this far from the true time. */
  function shift(ms) {
    writeFileSync(`${file}.new`, String(ms));
    whenFreeSync(() => renameSync(`${file}.new`, file));
  }
  shift(0);
  const another = () =>
    cappedServer(home, origin, { nodeOptions: PRELOAD, env: { CLOCK_SHIFT: file } });
  return { origin, home, shift, another, ...(await another()) };
}

test('a jump costs a limit one window at most, and locks nobody out', async () => {
  const { shift, admitted, another } = await setUp('5/h');
  const other = await another();
  expect([await admitted(3), await other.admitted(9)]).toEqual([3, 2]);
  shift(YEAR);
  expect(await admitted(9)).toBe(5);
  // The other server has seen nothing of the jump, in which its tickets were cleared away.
  for (const ms of [0, -YEAR]) {
    shift(ms);
    expect([await admitted(3), await other.admitted(9)]).toEqual([3, 2]);
  }
});

test('no cache entry is fresh across a jump, and caching goes on after it', async () => {
  const { shift, get } = await setUp();
  for (const ms of [0, YEAR, 0, -YEAR, 0]) {
    shift(ms);
    expect(await get('/cached')).toMatchObject({ cache: 'miss' });
    expect(await get('/cached')).toMatchObject({ cache: 'hit' });
  }
});

test('a grant for an hour is not lengthened', async () => {
  const { home, shift, call } = await setUp(undefined, { tools: { get_current_time: 'ask' } });
  grantsIn(home).give('hour', 'every call of get_current_time');
  await call('get_current_time');
  for (const ms of [HOUR, -HOUR]) {
    shift(ms);
    await expect(call('get_current_time')).rejects.toThrow(/^DENIED: .*ask every time/);
  }
});

test('a leap ahead does not age the audit away', async () => {
  const { home, shift, get, another } = await setUp();
  const earlier = await another();
  await earlier.get('/earlier');
  await earlier.client.close();
  for (const ms of [0, YEAR, -YEAR, 0]) {
    shift(ms);
    await get();
  }
  expect((await auditOf(home)).map(({ status }) => status)).toEqual(Array(5).fill('OK'));
});

test.each([YEAR, -YEAR])('a deadline keeps its length over a jump of %i ms', async (ms) => {
  const { home, origin, shift, get } = await setUp();
  await get();
  const outcome = get('/never', { timeout: 2 }).catch(String);
  await vi.waitUntil(() => origin.requests.length > 1, 15_000);
  shift(ms);
  expect(await outcome).toContain('TIMEOUT');
  const { duration_ms } = (await auditOf(home)).at(-1);
  expect(duration_ms).toBeGreaterThan(1900);
  expect(duration_ms).toBeLessThan(HOUR);
});

test('a clock that is set back does not keep a hosted server from starting again', async () => {
  const { shift, call } = await setUp(undefined, { servers: { fx: fixture().entry } });
  await eventually(() => call('fx_echo'));
  await expect(call('fx_crash')).rejects.toThrow('out of luck');
  shift(-YEAR);
  expect(await eventually(() => call('fx_echo', { text: 'back' }))).toEqual({ text: 'back' });
});
