import { appendFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { oneLine } from '../../contract/text.ts';
import { batched } from '../batch.ts';
import { type Home, makeDirectory, OWNER_ONLY_FILE } from '../home.ts';
import { fileNameOf } from './offers.ts';

/** A full log is set aside as `.old`, in place of the one before. */
export const MAX_LOG_BYTES = 2 ** 20;
const MAX_LINE = 4000;
/** Of a flood, only the end of each batch is written. */
const MAX_BATCH_LINES = 200;

/** The text file to which every process writes what a hosted server says and does. */
export function serverLogPath(home: Home, key: string): string {
  return join(home.serverLogs, `${fileNameOf(key)}.log`);
}

/** Gives a function that adds a line. A log that cannot be written stops nothing. */
export function serverLog(home: Home, key: string): (line: string) => void {
  const path = serverLogPath(home, key);
  const append = batched((lines: string[]) => {
    const skipped = lines.length - MAX_BATCH_LINES;
    const kept = skipped > 0 ? [`(${skipped} lines left out)`, ...lines.slice(skipped)] : lines;
    const start = `${new Date().toISOString()} [${process.pid}] `;
    const text = kept.map((line) => `${start}${oneLine(line, MAX_LINE)}\n`).join('');
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size;
      if (size === undefined) makeDirectory(home.serverLogs);
      else if (size + Buffer.byteLength(text) > MAX_LOG_BYTES) renameSync(path, `${path}.old`);
      appendFileSync(path, text, { mode: OWNER_ONLY_FILE });
    } catch {
      // Another process has just set the file aside, or the home is read-only.
    }
  });
  return (line) => void append(line);
}

export function removeServerLog(home: Home, key: string): void {
  for (const ending of ['', '.old']) rmSync(serverLogPath(home, key) + ending, { force: true });
}
