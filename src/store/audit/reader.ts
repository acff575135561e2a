import type { Home } from '../home.ts';
import { type AuditFile, listAuditFiles } from './files.ts';
import {
  CHUNK_BYTES,
  checkedCall,
  endedCall,
  linesFrom,
  NEWLINE,
  parseLines,
  readRange,
  startedCall,
} from './lines.ts';
import type { AuditedCall, AuditLine } from './record.ts';

type Calls = AsyncGenerator<AuditedCall>;

/** File times are coarser than the clock that stamps records. */
export const MTIME_SLACK_MS = 20;
/** A file's first call is stamped just before the file is made. */
const CREATION_SLACK_MS = 1000;

/**
 * Every call of every process, newest first. Files are read from their ends and only as far as the
 * caller goes, so the latest calls come at once however long the log is.
 */
export function newestCalls(home: Home, files: readonly AuditFile[] = listAuditFiles(home)): Calls {
  return merge(
    files.map((file) => ({ from: -(file.modified + MTIME_SLACK_MS), calls: backwards(file) })),
    (call) => -Date.parse(call.time),
  );
}

/** Every call of every process, oldest first, in memory that does not grow with the log. */
export function oldestCalls(home: Home): Calls {
  return merge(
    listAuditFiles(home).map((file) => ({
      from: file.created - CREATION_SLACK_MS,
      calls: forwards(file),
    })),
    (call) => Date.parse(call.time),
  );
}

/** Lowest rank first. No call of a file ranks below its `from`, so it is not opened until then. */
async function* merge(
  files: { from: number; calls: Calls }[],
  rankOf: (call: AuditedCall) => number,
): Calls {
  const unopened = files.toSorted((a, b) => a.from - b.from).reverse();
  const heads: { call: AuditedCall; rank: number; rest: Calls }[] = [];

  async function advance(rest: Calls): Promise<void> {
    const next = await rest.next();
    if (next.done) return;
    const rank = rankOf(next.value);
    const place = heads.findLastIndex((head) => head.rank >= rank) + 1;
    heads.splice(place, 0, { call: next.value, rank, rest });
  }

  for (;;) {
    const head = heads.at(-1);
    const file = unopened.at(-1);
    if (file && (!head || file.from <= head.rank)) {
      unopened.pop();
      await advance(file.calls);
    } else if (head) {
      heads.pop();
      yield head.call;
      await advance(head.rest);
    } else {
      return;
    }
  }
}

/** A call is held back until it, and every call that began before it, has ended. */
async function* forwards(file: AuditFile): Calls {
  const held = new Map<string, AuditedCall>();
  for await (const { lines } of linesFrom(file, 0)) {
    for (const line of lines) {
      const call = held.get(line.request_id);
      if (line.event === 'start') held.set(line.request_id, startedCall(line, file.pid));
      else if (call) held.set(line.request_id, endedCall(call, line));
    }
    for (const [id, call] of held) {
      if (call.status === 'RUNNING') break;
      held.delete(id);
      yield call;
    }
  }
  for (const call of held.values()) yield checkedCall(call);
}

/** Reading backwards meets a call's end before its start. */
async function* backwards({ path, pid, size }: AuditFile): Calls {
  const ends = new Map<string, AuditLine & { event: 'end' }>();
  let partial: Buffer = Buffer.alloc(0);

  for (let to = size; to > 0; to -= CHUNK_BYTES) {
    const from = Math.max(0, to - CHUNK_BYTES);
    const bytes = Buffer.concat([await readRange(path, from, to), partial]);
    const firstWhole = from === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || bytes.length;
    partial = bytes.subarray(0, firstWhole);

    for (const line of parseLines(bytes.subarray(firstWhole)).reverse()) {
      if (line.event === 'end') {
        ends.set(line.request_id, line);
        continue;
      }
      const end = ends.get(line.request_id);
      ends.delete(line.request_id);
      const call = startedCall(line, pid);
      yield end ? endedCall(call, end) : checkedCall(call);
    }
  }
}
