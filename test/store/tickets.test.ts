import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openTickets } from '../../src/store/tickets.ts';
import { scratchHome } from '../support/home.ts';
import { fc } from '../support/property.ts';

const MINUTE_EDGE = 1_800_000_000_000;
const RATE = { count: 3, windowMs: 1000 };

/** Limiters on one home and one clock stand for processes. */
function limiters(count, time = MINUTE_EDGE + 5000) {
  const home = scratchHome();
  const clock = { time };
  const all = Array.from({ length: count }, () => openTickets(home, () => clock.time));
  onTestFinished(() => all.forEach((limiter) => limiter.close()));
  return { home, clock, all };
}

const admitted = (limiter, tries, key = 'tool') => limiter.take(key, RATE, tries).admitted;

test('a refusal says when to retry, and does not put that time off', () => {
  const { clock, all } = limiters(2);
  expect(admitted(all[0], 5)).toBe(3);
  clock.time += 400;
  expect(all[1].take('tool', RATE, 1)).toEqual({ admitted: 0, retryAfterMs: 600 });
  expect(admitted(all[1], 50)).toBe(0);
  clock.time += 600;
  expect(admitted(all[1], 5)).toBe(3);
});

test('keys do not share a limit, whatever their spelling', () => {
  const { all } = limiters(1);
  expect(['a/b', '*.a.test', '../a'].map((key) => admitted(all[0], 5, key))).toEqual([3, 3, 3]);
});

test('there is no second burst at the edge of a segment', () => {
  const { clock, all } = limiters(2, MINUTE_EDGE - 1);
  expect(admitted(all[0], 5)).toBe(3);
  clock.time += 2;
  expect(admitted(all[0], 5) + admitted(all[1], 5)).toBe(0);
});

test('a clock that is set back does not lock callers out', () => {
  const { clock, all } = limiters(1, MINUTE_EDGE + 50_000);
  admitted(all[0], 5);
  clock.time -= 30_000;
  expect(admitted(all[0], 5)).toBe(3);
});

test('old ticket files are removed', () => {
  const { home, clock, all } = limiters(1);
  for (let minute = 0; minute < 20; minute++, clock.time += 60_000) admitted(all[0], 1);
  expect(readdirSync(home.limits).length).toBeLessThanOrEqual(4);
});

test('admits exactly what a sliding window admits', () => {
  const step = fc.record({
    who: fc.nat(2),
    wanted: fc.integer({ min: 1, max: 4 }),
    wait: fc.oneof(fc.nat(400), fc.constant(59_500)),
  });
  fc.assert(
    fc.property(fc.array(step, { minLength: 10, maxLength: 60 }), (steps) => {
      const { clock, all } = limiters(3, MINUTE_EDGE - 2000);
      const times = [];
      for (const { who, wanted, wait } of steps) {
        clock.time += wait;
        const used = times.filter((time) => clock.time - time < RATE.windowMs).length;
        const room = Math.min(wanted, RATE.count - used);
        expect(admitted(all[who], wanted)).toBe(room);
        times.push(...Array(room).fill(clock.time));
      }
    }),
    { numRuns: 40 },
  );
});

test('a ticket that is torn at any byte costs one place at most', () => {
  const rate = { count: 6, windowMs: 1000 };
  for (let length = 1; length < 16; length++) {
    const { home, clock, all } = limiters(3);
    const take = (who, wanted) => all[who].take('tool', rate, wanted).admitted;
    take(0, 1);
    const ticket = Buffer.from(new Float64Array([clock.time, 0.5]).buffer);
    appendFileSync(
      join(home.limits, readdirSync(home.limits).sort()[1]),
      ticket.subarray(0, length),
    );
    expect([take(1, 1), take(0, 2), take(2, 9), take(1, 1)]).toEqual([1, 2, length < 8 ? 2 : 1, 0]);
  }
});
