import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { type ExportFormat, exportText } from '../../store/audit/export.ts';
import type { AuditFilter } from '../../store/audit/filter.ts';
import { oldestCalls } from '../../store/audit/reader.ts';
import { whenFree } from '../../store/held-files.ts';
import { type Home, OWNER_ONLY_FILE } from '../../store/home.ts';

export interface Export {
  filter: AuditFilter;
  format: ExportFormat;
  path: string;
  signal: AbortSignal;
}

/** Excel takes a file with no byte order mark for the system's code page. */
const LAYOUT = { csv: { start: '\ufeff', newline: '\r\n' }, jsonl: { start: '', newline: '\n' } };

/** Gives the number of calls written. A file at `path` is replaced only by a whole export. */
export async function exportCalls(home: Home, { filter, format, path, signal }: Export) {
  let written = 0;

  async function* calls() {
    for await (const call of oldestCalls(home, filter)) {
      signal.throwIfAborted();
      written++;
      yield call;
    }
    signal.throwIfAborted();
  }

  async function* batches() {
    yield LAYOUT[format].start;
    yield* exportText(calls(), format, LAYOUT[format].newline);
  }

  const partial = `${path}.${randomUUID()}.part`;
  const file = createWriteStream(partial, { mode: OWNER_ONLY_FILE });
  try {
    await pipeline(batches, file);
    await whenFree(() => rename(partial, path));
  } finally {
    // A stream that fails early may still be opening its file.
    await new Promise((resolve) => file.close(resolve));
    await rm(partial, { force: true });
  }
  return written;
}
