import type { Home } from '../home.ts';
import { type AuditFile, listAuditFiles } from './files.ts';
import { type AuditFilter, matcher } from './filter.ts';
import { checkedCall, joinedCall } from './join.ts';
import { type Line, linesFrom, linesFromEnd } from './lines.ts';
import type { AuditedCall } from './record.ts';
import { sieveFor } from './sieve.ts';

type Calls = AsyncGenerator<AuditedCall>;
/** The call of these records, if it is wanted. */
type Select = (pid: number, start: Line, end?: Line) => AuditedCall | undefined;

/** File times are coarser than the clock that stamps records. */
export const MTIME_SLACK_MS = 20;
/** A file's first call is stamped just before the file is made. */
const CREATION_SLACK_MS = 1000;

/**
 * Every call of every process, newest first. Files are read from their ends and only as far as the
 * caller goes, so the latest calls come at once however long the log is.
 */
export function newestCalls(
  home: Home,
  filter: AuditFilter = {},
  files: readonly AuditFile[] = listAuditFiles(home),
): Calls {
  const select = selector(filter);
  return merge(
    files.map((file) => ({
      from: -(file.modified + MTIME_SLACK_MS),
      calls: backwards(file, select),
    })),
    (call) => -Date.parse(call.time),
  );
}

/** Every call of every process, oldest first, in memory that does not grow with the log. */
export function oldestCalls(home: Home, filter: AuditFilter = {}): Calls {
  const select = selector(filter);
  return merge(
    listAuditFiles(home).map((file) => ({
      from: file.created - CREATION_SLACK_MS,
      calls: forwards(file, select),
    })),
    (call) => Date.parse(call.time),
  );
}

function selector(filter: AuditFilter): Select {
  const [mayMatch, matches] = [sieveFor(filter), matcher(filter)];
  return (pid, start, end) => {
    const joined = mayMatch(start, end) && joinedCall(pid, start, end);
    const call = joined && checkedCall(joined);
    return call && matches(call) ? call : undefined;
  };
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
async function* forwards(file: AuditFile, select: Select): Calls {
  const held = new Map<string, { start: Line; end?: Line }>();
  for await (const { lines } of linesFrom(file, 0)) {
    for (const line of lines) {
      const records = line.isStart ? undefined : held.get(line.id);
      if (records) records.end = line;
      else if (line.isStart) held.set(line.id, { start: line });
    }
    for (const [id, { start, end }] of held) {
      if (!end) break;
      held.delete(id);
      const call = select(file.pid, start, end);
      if (call) yield call;
    }
  }
  for (const { start, end } of held.values()) {
    const call = select(file.pid, start, end);
    if (call) yield call;
  }
}

/** Reading backwards meets a call's end before its start. */
async function* backwards(file: AuditFile, select: Select): Calls {
  const ends = new Map<string, Line>();
  for await (const lines of linesFromEnd(file)) {
    for (const line of lines) {
      if (!line.isStart) {
        ends.set(line.id, line);
        continue;
      }
      const call = select(file.pid, line, ends.get(line.id));
      ends.delete(line.id);
      if (call) yield call;
    }
  }
}
