import { expect, test } from 'vitest';
import { timeIn } from '../../src/tools/get-current-time/clock.ts';
import { startEngine } from '../support/engine.ts';

test.each([
  ['UTC', '2026-03-08T06:59:59Z', '2026-03-08T06:59:59+00:00', 'Sunday'],
  ['America/New_York', '2026-03-08T06:59:59Z', '2026-03-08T01:59:59-05:00', 'Sunday'],
  ['America/New_York', '2026-03-08T07:00:00Z', '2026-03-08T03:00:00-04:00', 'Sunday'],
  ['Asia/Kolkata', '2026-12-31T18:30:00Z', '2027-01-01T00:00:00+05:30', 'Friday'],
  ['america/st_johns', '2026-01-01T00:00:00Z', '2025-12-31T20:30:00-03:30', 'Wednesday'],
])('in %s, %s is %s', (timezone, utc, time, weekday) => {
  const now = Date.parse(utc);
  expect(timeIn(timezone, now + 999)).toEqual({ time, timezone, weekday, utc, unix: now / 1000 });
});

test('every zone gives the same instant', () => {
  const now = Date.parse('2026-07-01T12:00:00Z');
  for (const zone of Intl.supportedValuesOf('timeZone')) {
    expect(Date.parse(timeIn(zone, now).time), zone).toBe(now);
  }
});

test('the time is that of the call, by default in the local zone', async () => {
  const before = Math.floor(Date.now() / 1000);
  const { unix, timezone } = await startEngine().call('get_current_time', {});
  expect(unix).toBeGreaterThanOrEqual(before);
  expect(unix).toBeLessThanOrEqual(Date.now() / 1000);
  expect(timezone).toBe(new Intl.DateTimeFormat().resolvedOptions().timeZone);
});

test.each([
  ['New York', /nearest is America\/New_York/],
  ['Europe/Berln', /nearest is Europe\/Berlin/],
  ['BST', /abbreviation/],
  ['CEST', /abbreviation/],
  ['Mars/Olympus_Mons', /not an IANA name\. Give one like/],
])('the zone %s is explained', async (timezone, message) => {
  const call = startEngine().call('get_current_time', { timezone });
  await expect(call).rejects.toThrow(/^INVALID_ARGUMENTS/);
  await expect(call).rejects.toThrow(message);
});
