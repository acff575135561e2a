/*
 * JSON read in place, as UTF-8 bytes. A value is known by the offset at which it starts, so no
 * number is ever rounded, members keep their order, and memory does not grow with the document.
 */

export const MAX_DEPTH = 1000;

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const BACKSLASH = 0x5c;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const PLUS = 0x2b;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const CAPITAL_E = 0x45;
const SMALL_E = 0x65;

export type Kind = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

const WORDS = ['true', 'false', 'null'].map((word) => [...Buffer.from(word)]);
const ESCAPE = /^(?:["\\/bfnrt]|u[\da-fA-F]{4})/;

/** The kind of the value that starts with this byte. */
export function kindOf(byte: number | undefined): Kind {
  if (byte === OPEN_OBJECT) return 'object';
  if (byte === OPEN_ARRAY) return 'array';
  if (byte === QUOTE) return 'string';
  if (byte === 0x74 || byte === 0x66) return 'boolean';
  return byte === 0x6e ? 'null' : 'number';
}

export function isSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

export function skipSpace(json: Buffer, at: number): number {
  while (isSpace(json[at])) at++;
  return at;
}

function scalarEnd(json: Buffer, at: number): number {
  for (; at < json.length; at++) {
    const byte = json[at];
    if (byte === COMMA || byte === CLOSE_ARRAY || byte === CLOSE_OBJECT || isSpace(byte)) break;
  }
  return at;
}

function stringEnd(json: Buffer, at: number): number {
  for (at++; json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
  return at + 1;
}

/** The offset after the value at `at`. The document must have passed `findFault`. */
export function valueEnd(json: Buffer, at: number): number {
  if (json[at] === QUOTE) return stringEnd(json, at);
  if (json[at] !== OPEN_ARRAY && json[at] !== OPEN_OBJECT) return scalarEnd(json, at);
  for (let depth = 0; ; ) {
    const byte = json[at];
    at = byte === QUOTE ? stringEnd(json, at) : at + 1;
    if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
    else if ((byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) && --depth === 0) return at;
  }
}

/** Copies a value without the space between its tokens. Returns the offset after it in `target`. */
export function copyCompact(value: Buffer, target: Buffer, to: number): number {
  for (let at = 0; at < value.length; ) {
    const end = value[at] === QUOTE ? stringEnd(value, at) : at + 1;
    if (isSpace(value[at])) at++;
    while (at < end) target[to++] = value[at++] ?? 0;
  }
  return to;
}

/** Why the bytes are not one JSON document, with the line and column. Undefined if they are. */
export function findFault(json: Buffer): string | undefined {
  const closers: number[] = [];
  let at = skipSpace(json, 0);
  const expected = (what: string) => `expected ${what} at ${placeOf(json, at)}`;

  for (;;) {
    if (closers.at(-1) === CLOSE_OBJECT) {
      const end = checkedStringEnd(json, at);
      if (end < 0) return expected('a name in double quotes');
      at = skipSpace(json, end);
      if (json[at] !== COLON) return expected('a colon');
      at = skipSpace(json, at + 1);
    }

    if (json[at] === OPEN_ARRAY || json[at] === OPEN_OBJECT) {
      closers.push(json[at] === OPEN_ARRAY ? CLOSE_ARRAY : CLOSE_OBJECT);
      if (closers.length > MAX_DEPTH) return expected(`at most ${MAX_DEPTH} levels of nesting`);
      at = skipSpace(json, at + 1);
      if (json[at] !== closers.at(-1)) continue;
    } else if (json[at] === QUOTE) {
      const end = checkedStringEnd(json, at);
      if (end < 0) return expected('a closed string with valid escapes and no control character');
      at = skipSpace(json, end);
    } else {
      const end = kindOf(json[at]) === 'number' ? numberEnd(json, at) : wordEnd(json, at);
      if (end < 0) return expected('a value');
      at = skipSpace(json, end);
    }

    for (; closers.length > 0 && json[at] === closers.at(-1); closers.pop()) {
      at = skipSpace(json, at + 1);
    }
    if (closers.length === 0) return at < json.length ? expected('the end') : undefined;
    if (json[at] !== COMMA) return expected('a comma or a closing bracket');
    at = skipSpace(json, at + 1);
  }
}

// Each of these gives -1 unless what it names starts at `at`.

function numberEnd(json: Buffer, at: number): number {
  if (json[at] === MINUS) at++;
  at = json[at] === ZERO ? at + 1 : digitsEnd(json, at);
  if (json[at] === DOT) at = digitsEnd(json, at + 1);
  if (json[at] !== SMALL_E && json[at] !== CAPITAL_E) return at;
  return digitsEnd(json, json[at + 1] === PLUS || json[at + 1] === MINUS ? at + 2 : at + 1);
}

function digitsEnd(json: Buffer, at: number): number {
  let end = at;
  while ((json[end] ?? 0) >= ZERO && (json[end] ?? 0) <= NINE) end++;
  return end > at ? end : -1;
}

function wordEnd(json: Buffer, at: number): number {
  const word = WORDS.find((bytes) => bytes.every((byte, index) => json[at + index] === byte));
  return word ? at + word.length : -1;
}

function checkedStringEnd(json: Buffer, at: number): number {
  if (json[at] !== QUOTE) return -1;
  for (at++; at < json.length; at++) {
    const byte = json[at] ?? 0;
    if (byte === QUOTE) return at + 1;
    if (byte < 0x20) break;
    if (byte === BACKSLASH && !ESCAPE.test(json.toString('latin1', ++at, at + 5))) break;
  }
  return -1;
}

function placeOf(json: Buffer, offset: number): string {
  let line = 1;
  let column = 1;
  for (let at = 0; at < offset; at++) {
    const byte = json[at] ?? 0;
    if (byte === 0x0a) [line, column] = [line + 1, 1];
    else if (byte >> 6 !== 0b10) column++;
  }
  return `line ${line}, column ${column}`;
}
