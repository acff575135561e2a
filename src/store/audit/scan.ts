import type { Home } from '../home.ts';
import { type AuditFile, listAuditFiles } from './files.ts';
import { checkedCall, joinedCall } from './join.ts';
import { type Line, linesFrom } from './lines.ts';
import { MTIME_SLACK_MS } from './reader.ts';
import type { AuditedCall } from './record.ts';
import type { Sieve } from './sieve.ts';

/** Sums up calls. It is given each one once, when it has ended, and in no set order. */
export interface Tally<Sum> {
  empty(): Sum;
  add(sum: Sum, call: AuditedCall): void;
  /** Files last written before this time are not read. */
  since?: number;
  /** Ended calls that this turns away are not parsed, nor added. */
  sieve?: Sieve;
}

export interface Scanned<Sum> {
  sum: Sum;
  /** How many ended calls have been met, added or not. */
  ended: number;
  /** Calls with no end record, which are not in the sum. */
  unended: AuditedCall[];
  /** The share of the log that has been read, from 0 to 1. */
  progress: number;
}

interface Cursor {
  /** Where the next whole line begins. */
  offset: number;
  /** The size of the file when it was read. A torn last line keeps `offset` short of it. */
  size: number;
  pid: number;
  /** The starts that have no end yet. */
  unended: Map<string, Line>;
}

const BYTES_PER_STEP = 4 * 2 ** 20;

/**
 * Keeps a sum over the whole log. Each call of the function returned reads a bounded part of what
 * is unread, newest files first, so a caller can show early results or stop. Run one at a time.
 */
export function scanAudit<Sum>(home: Home, tally: Tally<Sum>): () => Promise<Scanned<Sum>> {
  const cursors = new Map<string, Cursor>();
  let sum = tally.empty();
  let ended = 0;
  const unread = ({ path, size }: AuditFile) => Math.max(0, size - (cursors.get(path)?.size ?? 0));

  /** False if the end is torn, and so the call has none. */
  function add(pid: number, start: Line, end: Line): boolean {
    const call = tally.sieve?.(start, end) === false ? undefined : joinedCall(pid, start, end);
    if (call?.status === 'RUNNING') return false;
    if (call) tally.add(sum, call);
    ended++;
    return true;
  }

  async function readOn(file: AuditFile): Promise<void> {
    const { path, pid, size } = file;
    const cursor: Cursor = cursors.get(path) ?? { offset: 0, size: 0, pid, unended: new Map() };
    cursors.set(path, cursor);
    const { unended } = cursor;
    for await (const { lines, offset } of linesFrom(file, cursor.offset)) {
      for (const line of lines) {
        const start = line.isStart ? undefined : unended.get(line.id);
        if (line.isStart) unended.set(line.id, line);
        else if (start && add(pid, start, line)) unended.delete(line.id);
      }
      cursor.offset = offset;
    }
    cursor.size = size;
    // A line is a slice of its chunk, and would keep the whole of that in memory.
    cursor.unended = structuredClone(unended);
  }

  return async () => {
    const since = (tally.since ?? 0) - MTIME_SLACK_MS;
    const files = listAuditFiles(home).filter(({ modified }) => modified >= since);
    // The calls of a pruned file cannot be taken back out of the sum.
    if (files.filter(({ path }) => cursors.has(path)).length < cursors.size) {
      cursors.clear();
      sum = tally.empty();
      ended = 0;
    }

    let room = BYTES_PER_STEP;
    for (const file of files) {
      if (room <= 0) break;
      room -= unread(file);
      if (unread(file) > 0) await readOn(file);
    }

    const left = files.reduce((bytes, file) => bytes + unread(file), 0);
    const all = files.reduce((bytes, { size }) => bytes + size, 0);
    const unended = [...cursors.values()].flatMap(unendedCalls);
    return { sum, ended, unended, progress: left === 0 ? 1 : 1 - left / all };
  };
}

function unendedCalls({ pid, unended }: Cursor): AuditedCall[] {
  return [...unended.values()].flatMap((start) => joinedCall(pid, start) ?? []).map(checkedCall);
}
