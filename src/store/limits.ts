import { closeSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { parseRate, type Rate } from '../config/rate.ts';
import { Failure } from '../contract/failure.ts';
import { type Home, makeDirectory, namesIn, OWNER_ONLY_FILE } from './home.ts';

/*
 * A sliding window that all processes share, with no lock.
 *
 * A caller appends a ticket to a file and reads back its position. Appends are atomic, so every
 * process sees the same order. With a limit of N, a ticket is good if the one N places before it
 * has left the window. A caller that can already see a full window appends nothing, so refusals
 * do not use up the limit; only the loser of a race for the last place wastes a ticket.
 *
 * Time is cut into segments, a file each, and two of them always cover the window.
 */

export type Admission = { ok: true } | { ok: false; retryAfterMs: number };

export interface Limiter {
  take(key: string, rate: Rate): Admission;
  close(): void;
}

/** Two float64s: when it was taken, and by whom. */
const TICKET_BYTES = 16;
const MIN_SEGMENT_MS = 60_000;
/** A ticket from further in the future than this was taken before the clock was set back. */
const CLOCK_SLACK_MS = 1000;

interface Segment {
  fd: number;
  start: number;
  offset: number;
  /** The times of all tickets seen, from the start of the previous segment. */
  times: number[];
}

export function openLimiter(home: Home, now: () => number = Date.now): Limiter {
  const owner = Math.random();
  const segments = new Map<string, Segment>();
  const ticket = new Float64Array([0, owner]);
  const inbox = new Float64Array(4096);

  /** Reads what has been appended since the last look. Returns the place of our latest ticket. */
  function catchUp(segment: Segment): number | undefined {
    let ours: number | undefined;
    let bytes: number;
    do {
      bytes = readSync(segment.fd, inbox, 0, inbox.byteLength, segment.offset);
      const tickets = Math.floor(bytes / TICKET_BYTES);
      for (let index = 0; index < tickets; index++) {
        if (inbox[2 * index + 1] === owner) ours = segment.times.length;
        segment.times.push(inbox[2 * index] ?? 0);
      }
      segment.offset += tickets * TICKET_BYTES;
    } while (bytes === inbox.byteLength);
    return ours;
  }

  function openSegment(name: string, start: number, length: number, times: number[]): Segment {
    // The name leads with the time from which no process needs the file.
    const safeName = encodeURIComponent(name).replaceAll('*', '%2A').slice(0, 200);
    const path = join(home.limits, `${start + 2 * length}-${safeName}`);
    const segment = { fd: openSync(path, 'a+', OWNER_ONLY_FILE), start, offset: 0, times };
    catchUp(segment);
    return segment;
  }

  function segmentAt(name: string, start: number, length: number): Segment {
    const known = segments.get(name);
    if (known?.start === start) {
      catchUp(known);
      return known;
    }
    segments.delete(name);
    if (known) closeSync(known.fd);

    makeDirectory(home.limits);
    removeExpired(home, start - length);
    const previous = openSegment(name, start - length, length, []);
    closeSync(previous.fd);
    const segment = openSegment(name, start, length, previous.times);
    segments.set(name, segment);
    return segment;
  }

  function take(key: string, rate: Rate): Admission {
    const time = now();
    const length = Math.max(rate.windowMs, MIN_SEGMENT_MS);
    const segment = segmentAt(`${rate.windowMs}-${key}`, time - (time % length), length);

    const forecast = admit(segment.times, segment.times.length, rate, time);
    if (!forecast.ok) return forecast;

    ticket[0] = time;
    writeSync(segment.fd, ticket);
    const place = catchUp(segment);
    if (place === undefined) throw new Error(`a ticket file in ${home.limits} is damaged`);
    // Past the segment's end, others may have read it for the last time and missed this ticket.
    const after = now();
    if (after >= segment.start + length) return take(key, rate);
    return admit(segment.times, place, rate, after);
  }

  return {
    take,
    close() {
      for (const { fd } of segments.values()) closeSync(fd);
      segments.clear();
    },
  };
}

function admit(times: number[], place: number, rate: Rate, time: number): Admission {
  const age = time - (times[place - rate.count] ?? -Infinity);
  if (age >= rate.windowMs || age < -CLOCK_SLACK_MS) return { ok: true };
  return { ok: false, retryAfterMs: rate.windowMs - age };
}

function removeExpired(home: Home, before: number): void {
  for (const name of namesIn(home.limits)) {
    if (Number.parseInt(name, 10) < before) rmSync(join(home.limits, name), { force: true });
  }
}

/** Takes a ticket, or throws a refusal that says when to retry. `setting` is where the limit is set. */
export function enforce(
  limiter: Limiter,
  key: string,
  limit: string | undefined,
  setting: string,
): void {
  const rate = limit === undefined ? undefined : parseRate(limit);
  const admission = rate && limiter.take(`${setting}.${key}`, rate);
  if (!admission || admission.ok) return;
  const seconds = Math.ceil(admission.retryAfterMs / 10) / 100;
  throw new Failure(
    'RATE_LIMITED',
    `${key} is limited to ${limit} across all clients (${setting}). Retry after ${seconds} s.`,
    { retry_after: seconds },
  );
}
