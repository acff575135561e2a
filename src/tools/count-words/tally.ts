import { isAscii } from 'node:buffer';
import { occurrences } from '../file/lines.ts';
import { characterStart } from '../shape/page.ts';
import { countGraphemes, countWords, needsUnicodeWords } from './unicode.ts';

export interface Counts {
  characters: number;
  words: number;
}

/** How much of the text on each side of a cut is looked at to mend it. */
const SEAM_BYTES = 128;
const CRLF = Buffer.from('\r\n');
const CR = 0x0d;
const IS_SPACE = new Uint8Array(256);
for (const byte of Buffer.from(' \t\n\v\f\r')) IS_SPACE[byte] = 1;

/** Counts UTF-8 that comes in pieces, which may be cut between any two code points. */
export function createTally() {
  const total: Counts = { characters: 0, words: 0 };
  let before: Buffer = Buffer.alloc(0);

  function record(bytes: Buffer, sign: 1 | -1): void {
    const { characters, words } = countsOf(bytes);
    total.characters += sign * characters;
    total.words += sign * words;
  }

  function add(piece: Buffer): void {
    record(piece, 1);
    if (before.length > 0) {
      // What lies across the cut has now been counted on both sides. Count the seam whole instead.
      const after = piece.subarray(0, characterStart(piece, SEAM_BYTES));
      record(Buffer.concat([before, after]), 1);
      record(before, -1);
      record(after, -1);
    }
    before = endOf(Buffer.concat([before, endOf(piece)]));
  }

  return { total, add };
}

function endOf(bytes: Buffer): Buffer {
  return bytes.subarray(characterStart(bytes, Math.max(0, bytes.length - SEAM_BYTES)));
}

function countsOf(bytes: Buffer): Counts {
  const pairs = bytes.includes(CR) ? occurrences(bytes, CRLF) : 0;
  if (isAscii(bytes)) return { characters: bytes.length - pairs, words: spacedWords(bytes) };
  const text = bytes.toString();
  return {
    characters: countGraphemes(text) - pairs,
    words: needsUnicodeWords(text) ? countWords(text) : spacedWords(bytes),
  };
}

/** The runs between ASCII spaces. The loop has no branch, since no processor could predict it. */
function spacedWords(bytes: Buffer): number {
  let words = 0;
  let afterSpace = 1;
  for (let at = 0, end = bytes.length; at < end; at++) {
    const isSpace = IS_SPACE[bytes[at] as number] as number;
    words += afterSpace & ~isSpace;
    afterSpace = isSpace;
  }
  return words;
}
