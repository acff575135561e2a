import { isSafeNumber, parse } from 'lossless-json';
import { mayBeRounded } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { invalid } from '../tool.ts';

/** A number from JSON that a double would round. */
export class Digits {
  constructor(readonly text: string) {}
}

export function parseExact(json: string): unknown {
  return parse(json, undefined, {
    parseNumber: (text) =>
      isSafeNumber(text) && !mayBeRounded(Number(text)) ? Number(text) : new Digits(text),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

export function toJson(value: unknown): string {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map(toJson).join(',')}]`;
  if (isRecord(value)) {
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${toJson(member)}`).join(',')}}`;
  }
  if (mayBeRounded(value)) {
    throw invalid('A number is too large to arrive here exactly. Give it as a string.');
  }
  return JSON.stringify(value ?? null);
}

/** A string as it is, nothing as no text, and anything else as JSON. */
export function toText(value: unknown): string {
  return typeof value === 'string' ? value : value == null ? '' : toJson(value);
}

export function hasDigits(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return value instanceof Digits || Object.values(value).some(hasDigits);
}

/** Arguments are plain JSON values, in which only a string can hold every digit. */
export function withDigitsAsText(value: unknown): unknown {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return value.map(withDigitsAsText);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, withDigitsAsText(member)]),
  );
}
