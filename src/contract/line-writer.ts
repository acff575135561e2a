import type { Writable } from 'node:stream';
import { stringifyExactly } from './exact-json.ts';

export interface LineWriter {
  write: (value: unknown) => void;
  flush: () => void;
}

/** A batch this long goes out at once, so that the reader can work while the rest is made. */
const FULL_BATCH = 16 * 1024;

/**
 * Writes values as JSON lines. A system call costs more than making a line, so lines are gathered
 * until `later` calls back.
 */
export function lineWriter(stream: Writable, later: (flush: () => void) => unknown): LineWriter {
  let batch = '';

  function flush(): void {
    // What has to wait does so as bytes. As text it would fill the heap, and be copied whole later.
    if (batch) stream.write(stream.writableLength > 0 ? Buffer.from(batch) : batch);
    batch = '';
  }

  return {
    write(value) {
      if (!batch) later(flush);
      batch += `${stringifyExactly(value)}\n`;
      if (batch.length >= FULL_BATCH) flush();
    },
    flush,
  };
}
