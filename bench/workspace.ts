import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LINE = `${'2026-03-08T06:59:59Z INFO needle served GET /api/items in 12 ms'.padEnd(99, '.')}\n`;
const SIZES = { 'small.log': 1000, 'large.log': 50_000_000 };

/** A temporary folder with the files that the contenders read. */
export function makeWorkspace(): string {
  const folder = mkdtempSync(join(tmpdir(), 'toolgate-bench-files-'));
  for (const [name, size] of Object.entries(SIZES)) {
    writeFileSync(join(folder, name), Buffer.alloc(size, LINE));
  }
  return folder;
}
