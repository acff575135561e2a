import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { type ExportFormat, exportLines } from '../../store/audit/export.ts';
import { type AuditFilter, matcher } from '../../store/audit/filter.ts';
import { oldestCalls } from '../../store/audit/reader.ts';
import { type Home, OWNER_ONLY_FILE } from '../../store/home.ts';

export interface Export {
  filter: AuditFilter;
  format: ExportFormat;
  path: string;
  signal: AbortSignal;
}

/** Excel takes a file with no byte order mark for the system's code page. */
const LAYOUT = { csv: { start: '\ufeff', newline: '\r\n' }, jsonl: { start: '', newline: '\n' } };
const BATCH_CHARACTERS = 64 * 1024;

/** Gives the number of calls written. A file at `path` is replaced only by a whole export. */
export async function exportCalls(home: Home, { filter, format, path, signal }: Export) {
  const matches = matcher(filter);
  let written = 0;

  async function* calls() {
    for await (const call of oldestCalls(home)) {
      signal.throwIfAborted();
      if (!matches(call)) continue;
      written++;
      yield call;
    }
  }

  async function* batches() {
    let batch = LAYOUT[format].start;
    for await (const line of exportLines(calls(), format)) {
      batch += line + LAYOUT[format].newline;
      if (batch.length < BATCH_CHARACTERS) continue;
      yield batch;
      batch = '';
    }
    yield batch;
  }

  const partial = `${path}.${randomUUID()}.part`;
  const file = createWriteStream(partial, { mode: OWNER_ONLY_FILE });
  try {
    await pipeline(batches, file);
    await rename(partial, path);
  } finally {
    // A stream that fails early may still be opening its file.
    await new Promise((resolve) => file.close(resolve));
    await rm(partial, { force: true });
  }
  return written;
}
