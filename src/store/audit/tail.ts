import type { Home } from '../home.ts';
import { type AuditFile, listAuditFiles } from './files.ts';
import { checkedCall, joinedCall } from './join.ts';
import { linesFrom, parseMembers } from './lines.ts';
import { newestCalls } from './reader.ts';
import { type AuditedCall, newestFirst } from './record.ts';

export interface AuditTail {
  /** The latest calls of all processes, newest first, as of the last refresh. */
  readonly calls: readonly AuditedCall[];
  /** Reads what has been appended, and tells whether `calls` changed. Run one at a time. */
  refresh(): Promise<boolean>;
}

/** With more unread than this for each call kept, reading back from the end is the shorter way. */
const BYTES_PER_CALL = 600;

export function tailAudit(home: Home, capacity: number): AuditTail {
  let calls: AuditedCall[] = [];
  let offsets: Map<string, number> | undefined;

  async function reload(files: AuditFile[]): Promise<void> {
    const latest: AuditedCall[] = [];
    for await (const call of newestCalls(home, {}, files))
      if (latest.push(call) === capacity) break;
    calls = latest;
    offsets = new Map(files.map(({ path, size }) => [path, size]));
  }

  async function readOn(files: AuditFile[], read: Map<string, number>): Promise<void> {
    const byId = new Map(calls.toReversed().map((call) => [call.request_id, call]));
    for (const file of files) {
      for await (const { lines, offset } of linesFrom(file, read.get(file.path) ?? 0)) {
        for (const line of lines) {
          const known = byId.get(line.id);
          const call = line.isStart
            ? joinedCall(file.pid, line)
            : known && { ...known, ...parseMembers(line) };
          if (call) byId.set(line.id, call);
        }
        read.set(file.path, offset);
      }
    }
    calls = [...byId.values()].reverse().sort(newestFirst).slice(0, capacity);
  }

  return {
    get calls() {
      return calls;
    },
    async refresh() {
      const before = calls;
      // Judged before the read, so that a call that ended as its process left is not shown as lost.
      calls = calls.map(checkedCall);

      const files = listAuditFiles(home);
      const unread = ({ path, size }: AuditFile) => size - (offsets?.get(path) ?? 0);
      const grown = files.filter((file) => unread(file) > 0);
      const backlog = grown.reduce((bytes, file) => bytes + unread(file), 0);
      const someRemoved = files.filter(({ path }) => offsets?.has(path)).length !== offsets?.size;

      if (!offsets || someRemoved || backlog > capacity * BYTES_PER_CALL) await reload(files);
      else if (backlog > 0) await readOn(grown, offsets);
      return calls.length !== before.length || calls.some((call, index) => call !== before[index]);
    },
  };
}
