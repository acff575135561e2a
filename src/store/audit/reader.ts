import type { Home } from '../home.ts';
import { type AuditFile, listAuditFiles } from './files.ts';
import { checkedCall, endedCall, NEWLINE, parseLines, readRange, startedCall } from './lines.ts';
import type { AuditedCall, AuditLine } from './record.ts';

const CHUNK_BYTES = 128 * 1024;
/** File times are coarser than the clock that stamps records. */
const MTIME_SLACK_MS = 20;

/**
 * Every call of every process, newest first. Files are read from their ends and only as far as the
 * caller goes, so the latest calls come at once however long the log is.
 */
export async function* newestCalls(
  home: Home,
  files: readonly AuditFile[] = listAuditFiles(home),
): AsyncGenerator<AuditedCall> {
  const unopened = files.toReversed();
  const heads: { call: AuditedCall; rest: AsyncGenerator<AuditedCall> }[] = [];

  async function advance(rest: AsyncGenerator<AuditedCall>): Promise<void> {
    const next = await rest.next();
    if (next.done) return;
    const place = heads.findLastIndex(({ call }) => call.time <= next.value.time) + 1;
    heads.splice(place, 0, { call: next.value, rest });
  }

  for (;;) {
    const newest = heads.at(-1);
    const file = unopened.at(-1);
    // No call in a file is newer than the file's last write.
    if (file && (!newest || file.modified + MTIME_SLACK_MS >= Date.parse(newest.call.time))) {
      unopened.pop();
      await advance(callsOf(file));
    } else if (newest) {
      heads.pop();
      yield newest.call;
      await advance(newest.rest);
    } else {
      return;
    }
  }
}

/** Reading backwards meets a call's end before its start. */
async function* callsOf({ path, pid, size }: AuditFile): AsyncGenerator<AuditedCall> {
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
