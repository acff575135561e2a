/* Cutting text to a size. Sizes are bytes as JSON writes them, since that is what a model is sent. */

export const MAX_CHARACTER_BYTES = 4;

/** The most that one byte can become: a control character is written as \u0001. */
const MAX_GROWTH = 6;

export function weigh(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** `offset`, or the start of the UTF-8 character that it falls inside. */
export function characterStart(bytes: Buffer, offset: number): number {
  for (let back = 0; back < MAX_CHARACTER_BYTES && back <= offset; back++) {
    const byte = bytes[offset - back] ?? 0;
    if (byte >> 6 === 0b10) continue;
    const length = Math.clz32(~byte << 24);
    return back < length ? offset - back : offset;
  }
  return offset;
}

/**
 * As much of the start of `bytes` as weighs at most `room`, and at least one character. Pass more
 * than `room` bytes unless the text ends there.
 */
export function firstPage(bytes: Buffer, room: number): { text: string; length: number } {
  let length = Math.min(bytes.length, room);
  for (;;) {
    length = characterStart(bytes, Math.max(length, MAX_CHARACTER_BYTES));
    const text = bytes.toString('utf8', 0, length);
    const weight = length * MAX_GROWTH + 2 <= room ? 0 : weigh(text);
    if (weight <= room || length <= MAX_CHARACTER_BYTES) {
      return { text, length: Math.min(length, bytes.length) };
    }
    length = Math.floor((length * room) / weight);
  }
}

/** Shortens a text that weighs more than `room`, and marks that it did. */
export function clip(text: string, room: number): string {
  if (text.length <= room && weigh(text) <= room) return text;
  return `${firstPage(Buffer.from(text.slice(0, room + 1)), room - 3).text}…`;
}
