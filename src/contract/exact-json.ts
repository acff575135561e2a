import { MAX_NESTING, someMember } from './nesting.ts';

/*
 * JSON in which integers past 2^53 keep their digits. The values are those of JSON.parse, so that no
 * other code need know. An object or a list that holds such a number gets a hidden `toJSON`, which
 * gives the digits while `stringifyExactly` runs. JSON.rawJSON would do, but needs Node 21.
 */

type Holder = Record<string, unknown>;

const ESCAPE_QUOTE_OR_LONG_NUMBER = /\\.|"|(?<![\d.eE+-])-?\d{16}[\d.eE+-]*/g;

/** Set while `stringifyExactly` runs. The mark is random, so that no text can pass for a number. */
let writing: { mark?: string } | undefined;

export function parseExactly(json: string): unknown {
  const value: unknown = JSON.parse(json);
  if (holdsRounded(value, MAX_NESTING)) keepDigits(value, JSON.parse(quoteLongNumbers(json)));
  return value;
}

export function stringifyExactly(value: unknown, indent?: number): string {
  writing = {};
  try {
    const json = JSON.stringify(value, null, indent);
    const { mark } = writing;
    return mark ? json.replaceAll(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1') : json;
  } finally {
    writing = undefined;
  }
}

/** Gives the copy of an object or a list the digits that the original has kept. */
export function withDigitsOf<Copy extends object>(original: object, copy: Copy): Copy {
  const { toJSON } = original as Holder;
  return typeof toJSON === 'function' ? hiding(toJSON, copy) : copy;
}

function hiding<T extends object>(toJSON: unknown, holder: T): T {
  return 'toJSON' in holder ? holder : Object.defineProperty(holder, 'toJSON', { value: toJSON });
}

function holdsRounded(value: unknown, room: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null || room === 0) return false;
  return someMember(value, holdsRounded, room - 1);
}

/** lossless-json builds each string a character at a time, which takes gigabytes for a long one. */
function quoteLongNumbers(json: string): string {
  let isInString = false;
  return json.replaceAll(ESCAPE_QUOTE_OR_LONG_NUMBER, (found) => {
    if (found === '"') isInString = !isInString;
    return isInString || found === '"' ? found : `"${found}"`;
  });
}

/** `spelt` is the same value, with its long numbers as text. */
function keepDigits(value: unknown, spelt: unknown, room = MAX_NESTING): void {
  if (typeof value !== 'object' || value === null || room === 0) return;
  const digits: [key: string, text: string][] = [];
  for (const [key, member] of Object.entries(value)) {
    const twin = (spelt as Holder)[key];
    if (typeof member === 'number' && typeof twin === 'string') digits.push([key, twin]);
    else keepDigits(member, twin, room - 1);
  }
  if (digits.length > 0) hiding(speller(digits), value);
}

function speller(digits: [key: string, text: string][]) {
  return function toJSON(this: Holder): unknown {
    if (!writing) return this;
    const mark = (writing.mark ??= crypto.randomUUID());
    const copy = (Array.isArray(this) ? [...this] : { ...this }) as Holder;
    for (const [key, text] of digits) if (copy[key] === Number(text)) copy[key] = mark + text;
    return copy;
  };
}
