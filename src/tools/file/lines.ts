import { CHUNK_BYTES, collect, type FileText } from './text.ts';

/** The first look at the end of a file, which holds most tails. */
const TAIL_BYTES = 32 * 1024;

export function occurrences(bytes: Buffer, wanted: number | Buffer): number {
  let count = 0;
  for (let at = -1; (at = bytes.indexOf(wanted, at + 1)) >= 0; ) count++;
  return count;
}

/** Passes up to `count` lines from `start`. A last line with no line break is a line too. */
export async function skipLines(text: FileText, start: number, count: number) {
  let lines = 0;
  let lineStart = start;
  let end = start;
  if (count === 0) return { offset: start, lines };
  for await (const { offset, bytes } of text.chunks(start)) {
    for (let at = -1; (at = bytes.indexOf(text.newline, at + 1)) >= 0; ) {
      lineStart = offset + at + 1;
      if (++lines === count) return { offset: lineStart, lines };
    }
    end = offset + bytes.length;
  }
  return { offset: end, lines: end > lineStart ? lines + 1 : lines };
}

/** Where the last `count` lines start. */
export async function tailStart(text: FileText, count: number): Promise<number> {
  if (text.size === undefined) {
    const { lines } = await skipLines(text, 0, Infinity);
    return (await skipLines(text, 0, Math.max(0, lines - count))).offset;
  }
  let left = count;
  // A line break in the last byte starts no line.
  for (let last = text.size - 1, length = TAIL_BYTES; last > 0; length = CHUNK_BYTES) {
    const start = Math.max(0, last + 1 - length);
    const bytes = await collect(text.chunks(start, last + 1));
    for (let at = last - start; at > 0 && (at = bytes.lastIndexOf(text.newline, at - 1)) >= 0; ) {
      if (--left === 0) return start + at + 1;
    }
    last = start;
  }
  return 0;
}
