import { closeSync, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Rate } from '../config/rate.ts';
import { discard } from './held-files.ts';
import { type Home, makeDirectory, namesIn, OWNER_ONLY_FILE } from './home.ts';

/*
 * A sliding window that all processes share, with no lock.
 *
 * A caller appends a ticket to a file and reads back its position. Appends are atomic, so every
 * process sees the same order. With a limit of N, a ticket is good if the one N places before it
 * has left the window. A caller that can already see a full window appends nothing, so refusals
 * do not use up the limit; only the loser of a race for the last place wastes a ticket.
 *
 * Time is cut into segments, a file each, and two of them always cover the window. A ticket is known
 * by a time that lies in its segment, so all readers skip a torn one alike and agree on the rest.
 */

export interface Admission {
  /** How many of those who asked may go, first come first served. */
  admitted: number;
  /** For the rest. */
  retryAfterMs: number;
}

export interface Tickets {
  take(key: string, rate: Rate, wanted: number): Admission;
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
  end: number;
  offset: number;
  /** The times of all tickets seen, from the start of the previous segment. */
  times: number[];
}

export function openTickets(home: Home, now: () => number = Date.now): Tickets {
  const owner = Math.random();
  const segments = new Map<string, Segment>();
  const inbox = new DataView(new ArrayBuffer(2048 * TICKET_BYTES));

  /** Reads what has been appended since the last look. Returns the place of our latest ticket. */
  function catchUp(segment: Segment): number | undefined {
    let ours: number | undefined;
    let bytes: number;
    do {
      bytes = readSync(segment.fd, inbox, 0, inbox.byteLength, segment.offset);
      let at = 0;
      while (at + TICKET_BYTES <= bytes) {
        const time = inbox.getFloat64(at, true);
        const isTicket = time >= segment.start && time < segment.end;
        if (isTicket) {
          if (inbox.getFloat64(at + 8, true) === owner) ours = segment.times.length;
          segment.times.push(time);
        }
        // Only the time is passed over: if the ticket was torn there, the next one follows at once.
        at += isTicket ? 8 : 1;
      }
      segment.offset += at;
    } while (bytes === inbox.byteLength);
    return ours;
  }

  /** False if the file has been emptied, or removed, as it is by a process whose clock ran ahead. */
  function refresh(segment: Segment): boolean {
    const { nlink, size } = fstatSync(segment.fd);
    if (size - segment.offset >= TICKET_BYTES) catchUp(segment);
    return nlink > 0 && size >= segment.offset;
  }

  function openSegment(name: string, start: number, length: number, times: number[]): Segment {
    // The name leads with the time from which no process needs the file.
    const safeName = encodeURIComponent(name).replaceAll('*', '%2A').slice(0, 200);
    const path = join(home.limits, `${start + 2 * length}-${safeName}`);
    const fd = openSync(path, 'a+', OWNER_ONLY_FILE);
    const segment = { fd, start, end: start + length, offset: 0, times };
    catchUp(segment);
    return segment;
  }

  function segmentAt(name: string, start: number, length: number): Segment {
    const known = segments.get(name);
    if (known?.start === start && refresh(known)) return known;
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

  function take(key: string, rate: Rate, wanted: number): Admission {
    const time = now();
    const length = Math.max(rate.windowMs, MIN_SEGMENT_MS);
    const segment = segmentAt(`${rate.windowMs}-${key}`, time - (time % length), length);

    const forecast = admit(segment.times, segment.times.length, wanted, rate, time);
    const count = forecast.admitted;
    if (count === 0) return forecast;

    const tickets = new Float64Array(2 * count).map((_, index) => (index % 2 ? owner : time));
    if (writeSync(segment.fd, tickets) < tickets.byteLength) throw new Error('the disk is full');
    const last = catchUp(segment);
    if (last === undefined) throw new Error(`a ticket file in ${home.limits} is damaged`);
    // Past the segment's end, others may have read it for the last time and missed these tickets.
    if (now() >= segment.end) return take(key, rate, wanted);
    const outcome = admit(segment.times, last + 1 - count, count, rate, time);
    return outcome.admitted < count ? outcome : forecast;
  }

  return {
    take,
    close() {
      for (const { fd } of segments.values()) closeSync(fd);
      segments.clear();
    },
  };
}

/** Judges tickets taken at `time`, for the places from `first` on. */
function admit(times: number[], first: number, count: number, rate: Rate, time: number): Admission {
  for (let admitted = 0; admitted < count; admitted++) {
    const before = first + admitted - rate.count;
    const age = before < 0 ? Infinity : time - (times[before] ?? time);
    const inWindow = age < rate.windowMs && age >= -CLOCK_SLACK_MS;
    if (inWindow) return { admitted, retryAfterMs: rate.windowMs - age };
  }
  return { admitted: count, retryAfterMs: 0 };
}

function removeExpired(home: Home, before: number): void {
  for (const name of namesIn(home.limits)) {
    if (Number.parseInt(name, 10) < before) discard(join(home.limits, name));
  }
}
