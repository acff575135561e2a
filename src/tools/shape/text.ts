import { setImmediate as nextTurn } from 'node:timers/promises';
import { timedOut } from '../../contract/abort.ts';
import type { ToolContext } from '../tool.ts';
import { characterStart, MAX_CHARACTER_BYTES } from './page.ts';

export type ShapeContext = Pick<ToolContext, 'signal' | 'results'>;

/** A result of any size, in UTF-8 once it is decoded. Offsets count its bytes. */
export interface Text {
  size: number;
  /** All of it, or only its start if there is a handle. */
  bytes: Buffer;
  handle?: string;
}

const CHUNK_BYTES = 64 * 1024;
/** A pass over a long text lets other calls have a turn this often. */
const TURN_MS = 10;

export function textOf(content: string | Buffer): Text {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { size: bytes.length, bytes };
}

/** The text behind a handle, with only its start in memory. */
export async function openText(handle: string, { results }: ShapeContext): Promise<Text> {
  return { ...(await (await results()).read(handle, 0, CHUNK_BYTES)), handle };
}

/** The text's handle. It is stored now if it has none. */
export async function keep(text: Text, { results }: ShapeContext): Promise<string> {
  return text.handle ?? (await results()).save(text.bytes);
}

export async function readRange(text: Text, start: number, end: number, context: ShapeContext) {
  if (!text.handle || Math.min(end, text.size) <= text.bytes.length) {
    return text.bytes.subarray(start, end);
  }
  return (await (await context.results()).read(text.handle, start, end - start)).bytes;
}

/** The text from `offset` on, in small pieces that split no UTF-8 character. */
export async function* chunksOf(text: Text, context: ShapeContext, offset = 0) {
  const { signal } = context;
  let turnEnds = performance.now() + TURN_MS;
  while (offset < text.size) {
    if (performance.now() > turnEnds) {
      await nextTurn();
      turnEnds = performance.now() + TURN_MS;
    }
    // What arrived before the deadline is still to be shown, and one pass over it is quick.
    if (!timedOut(signal)) signal.throwIfAborted();
    const read = await readRange(text, offset, offset + CHUNK_BYTES + MAX_CHARACTER_BYTES, context);
    if (read.length === 0) return;
    const bytes = read.subarray(0, characterStart(read, CHUNK_BYTES));
    yield { offset, bytes };
    offset += bytes.length;
  }
}
