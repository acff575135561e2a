import { isUtf8 } from 'node:buffer';
import { escapeRegExp } from '../../contract/text.ts';
import { characterStart, clip, weigh } from './page.ts';
import { chunksOf, readRange, type ShapeContext, type Text } from './text.ts';

const BEFORE_BYTES = 80;
const AFTER_BYTES = 160;

export interface Found {
  /** A line for each place: the offset at which its excerpt starts, then the excerpt. */
  body: string;
  /** All matches from the offset on, shown or not. */
  matches: number;
  /** Where to search on from, if not all are shown. */
  next_offset?: number;
}

/** Finds literal text from `from` on, whatever its case, in constant memory. */
export async function findText(
  text: Text,
  wanted: string,
  from: number,
  room: number,
  context: ShapeContext,
): Promise<Found> {
  const found: Found = { body: '', matches: 0 };
  let shownTo = 0;
  await eachMatch(text, wanted, from, context, (start, end) => {
    found.matches++;
    if (found.next_offset !== undefined || end <= shownTo) return undefined;
    return excerpt(text, start, end, context).then((around) => {
      const line = `${around.start}: ${around.text}\n`;
      const weight = weigh(line) - 2;
      if (weight > room && found.body) {
        found.next_offset = start;
        return;
      }
      found.body += clip(line, room + 2);
      room -= weight;
      shownTo = around.end;
    });
  });
  return found;
}

async function eachMatch(
  text: Text,
  wanted: string,
  from: number,
  context: ShapeContext,
  visit: (start: number, end: number) => Promise<void> | undefined,
) {
  const pattern = new RegExp(escapeRegExp(wanted), 'giu');
  // The end of the chunk before, in which a match may begin.
  let carried = '';
  for await (const { offset, bytes } of chunksOf(text, context, from)) {
    // Unlike other passes, this can be slow: a long phrase may almost match at every place.
    context.signal.throwIfAborted();
    const window = carried + decodeInPlace(bytes);
    let position = offset - Buffer.byteLength(carried);
    let index = 0;
    for (const match of window.matchAll(pattern)) {
      const start = position + Buffer.byteLength(window.slice(index, match.index));
      position = start + Buffer.byteLength(match[0]);
      index = match.index + match[0].length;
      const pending = visit(start, position);
      if (pending) await pending;
    }
    carried = window.slice(Math.max(index, window.length - wanted.length));
    carried = carried.replace(/^[\udc00-\udfff]/, '');
  }
}

const CHARACTERS_OR_STRAY_BYTE =
  /([\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf])[\x80-\xbf])|[\x80-\xff]/g;

/** U+FFFD takes three bytes where the fault took one, which would shift every later offset. */
function decodeInPlace(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const mended = bytes
    .toString('latin1')
    .replace(CHARACTERS_OR_STRAY_BYTE, (_, character?: string) => character ?? '\x1a');
  return Buffer.from(mended, 'latin1').toString();
}

/** The match with what stands around it on its line. */
async function excerpt(text: Text, start: number, end: number, context: ShapeContext) {
  const from = Math.max(0, start - BEFORE_BYTES - 4);
  const bytes = await readRange(text, from, end + AFTER_BYTES + 4, context);
  const lineStart = bytes.subarray(0, start - from).lastIndexOf('\n') + 1;
  const lineEnd = bytes.indexOf('\n', end - from);
  const first = characterStart(bytes, Math.max(lineStart, start - from - BEFORE_BYTES));
  const last = characterStart(
    bytes,
    Math.min(lineEnd < 0 ? Infinity : lineEnd, end - from + AFTER_BYTES),
  );
  return {
    start: from + first,
    end: from + last,
    text: bytes.toString('utf8', first, last).trimEnd(),
  };
}
