import type { Home } from '../home.ts';
import { type AuditFile, listAuditFiles } from './files.ts';
import { checkedCall, endedCall, linesFrom, startedCall } from './lines.ts';
import { MTIME_SLACK_MS } from './reader.ts';
import type { AuditedCall } from './record.ts';

/** Sums up calls. It is given each one once, when it has ended, and in no set order. */
export interface Tally<Sum> {
  empty(): Sum;
  add(sum: Sum, call: AuditedCall): void;
  /** Files last written before this time are not read. */
  since?: number;
}

export interface Scanned<Sum> {
  sum: Sum;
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
  unended: Map<string, AuditedCall>;
}

const BYTES_PER_STEP = 4 * 2 ** 20;

/**
 * Keeps a sum over the whole log. Each call of the function returned reads a bounded part of what
 * is unread, newest files first, so a caller can show early results or stop. Run one at a time.
 */
export function scanAudit<Sum>(home: Home, tally: Tally<Sum>): () => Promise<Scanned<Sum>> {
  const cursors = new Map<string, Cursor>();
  let sum = tally.empty();
  const unread = ({ path, size }: AuditFile) => Math.max(0, size - (cursors.get(path)?.size ?? 0));

  async function readOn(file: AuditFile): Promise<void> {
    const cursor: Cursor = cursors.get(file.path) ?? { offset: 0, size: 0, unended: new Map() };
    cursors.set(file.path, cursor);
    for await (const { lines, offset } of linesFrom(file, cursor.offset)) {
      for (const line of lines) {
        const call = cursor.unended.get(line.request_id);
        if (line.event === 'start') {
          cursor.unended.set(line.request_id, startedCall(line, file.pid));
        } else if (call) {
          cursor.unended.delete(line.request_id);
          tally.add(sum, endedCall(call, line));
        }
      }
      cursor.offset = offset;
    }
    cursor.size = file.size;
  }

  return async () => {
    const since = (tally.since ?? 0) - MTIME_SLACK_MS;
    const files = listAuditFiles(home).filter(({ modified }) => modified >= since);
    // The calls of a pruned file cannot be taken back out of the sum.
    if (files.filter(({ path }) => cursors.has(path)).length < cursors.size) {
      cursors.clear();
      sum = tally.empty();
    }

    let room = BYTES_PER_STEP;
    for (const file of files) {
      if (room <= 0) break;
      room -= unread(file);
      if (unread(file) > 0) await readOn(file);
    }

    const left = files.reduce((bytes, file) => bytes + unread(file), 0);
    const all = files.reduce((bytes, { size }) => bytes + size, 0);
    const unended = [...cursors.values()].flatMap((cursor) => [...cursor.unended.values()]);
    return { sum, unended: unended.map(checkedCall), progress: left === 0 ? 1 : 1 - left / all };
  };
}
