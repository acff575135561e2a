import { compareNumber } from 'lossless-json';
import type { JsonDocument } from './document.ts';
import type { Comparison, Scalar } from './query.ts';

/** Undefined is the RFC's Nothing: the value of a query that matched no node. */
export type Value = Scalar | { kind: 'array' | 'object'; at: number } | undefined;

export function valueAt(document: JsonDocument, at: number | undefined): Value {
  if (at === undefined) return undefined;
  const kind = document.kind(at);
  return kind === 'array' || kind === 'object' ? { kind, at } : { kind, text: document.text(at) };
}

export function compare(document: JsonDocument, a: Value, operator: Comparison, b: Value): boolean {
  document.spend(textLength(a) + textLength(b));
  if (operator === '==') return equal(document, a, b);
  if (operator === '!=') return !equal(document, a, b);
  const ordered = operator.startsWith('<') ? less(a, b) : less(b, a);
  return ordered || (operator.endsWith('=') && equal(document, a, b));
}

function textLength(value: Value): number {
  return value && 'text' in value ? value.text.length : 0;
}

function less(a: Value, b: Value): boolean {
  if (a?.kind === 'number' && b?.kind === 'number') return order(a.text, b.text) < 0;
  // UTF-8 sorts by code point, as the RFC asks. JavaScript's strings do not.
  if (a?.kind === 'string' && b?.kind === 'string') {
    return Buffer.from(a.text).compare(Buffer.from(b.text)) < 0;
  }
  return false;
}

/** Rounding keeps order, so only numbers that round alike need their digits compared. */
function order(a: string, b: string): number {
  return Number(a) - Number(b) || compareNumber(a, b);
}

function equal(document: JsonDocument, a: Value, b: Value): boolean {
  if (!a || !b || a.kind !== b.kind) return a === b;
  if ('text' in a && 'text' in b) {
    return a.kind === 'number' ? order(a.text, b.text) === 0 : a.text === b.text;
  }
  const [left, right] = [childrenOf(document, a), childrenOf(document, b)];
  if (left.size !== right.size) return false;
  for (const [key, at] of left) {
    if (!equal(document, valueAt(document, at), valueAt(document, right.get(key)))) return false;
  }
  return true;
}

function childrenOf(document: JsonDocument, parent: Value): Map<string | number, number> {
  const children = new Map<string | number, number>();
  if (parent && 'at' in parent) {
    document.each(parent.at, (value, key) =>
      children.set(parent.kind === 'array' ? key : document.text(key), value),
    );
  }
  return children;
}
