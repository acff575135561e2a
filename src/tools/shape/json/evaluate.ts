import { compare, type Value, valueAt } from './compare.ts';
import type { JsonDocument } from './document.ts';
import type { Operand, Query, Selector, Test } from './query.ts';

type Visit = (value: number) => void;

/** Whether a regular expression matches all of a text, or some part of it. */
export type Matcher = (how: 'match' | 'search', text: string, pattern: string) => boolean;

/** Visits each value that the query selects, in order. No list of nodes is ever built. */
export function evaluate(document: JsonDocument, query: Query, matches: Matcher, found: Visit) {
  /** A query from the root gives the same answer for every item that a filter tests. */
  const rooted = new Map<Query, { count: number; last?: number }>();
  walk(query, 0, document.root, found);

  function walk(query: Query, index: number, value: number, visit: Visit): void {
    const segment = query.segments[index];
    if (!segment) return visit(value);
    const next: Visit = (child) => walk(query, index + 1, child, visit);
    for (const selector of segment.selectors) choose(selector, value, next);
    if (segment.descend) document.each(value, (child) => walk(query, index, child, visit));
  }

  function choose(selector: Selector, parent: number, visit: Visit): void {
    document.spend(0);
    if (selector.type === 'wildcard') return document.each(parent, visit);
    if (selector.type === 'filter') {
      return document.each(parent, (child) => holds(selector.test, child) && visit(child));
    }
    if (selector.type === 'name') {
      const member = document.member(parent, selector.name);
      return member === undefined ? undefined : visit(member);
    }
    if (document.kind(parent) !== 'array') return;
    if (selector.type === 'slice') return slice(parent, selector, visit);
    const { index } = selector;
    slice(parent, { start: index, stop: index === -1 ? undefined : index + 1 }, visit);
  }

  function slice(
    array: number,
    { start, stop, step = 1 }: { start?: number; stop?: number; step?: number },
    visit: Visit,
  ): void {
    const fromEnd = step < 0 || (start ?? 0) < 0 || (stop ?? 0) < 0;
    const length = fromEnd ? document.count(array) : Infinity;
    const place = (index: number) => (index < 0 ? length + index : index);
    if (step > 0) {
      const first = Math.max(place(start ?? 0), 0);
      const end = place(stop ?? length);
      document.each(array, (item, index) => {
        if (index >= first && index < end && (index - first) % step === 0) visit(item);
        return index + 1 >= end;
      });
    } else if (step < 0) {
      const items = new Uint32Array(length);
      document.each(array, (item, index) => (items[index] = item));
      const end = stop === undefined ? -1 : Math.max(place(stop), -1);
      for (let at = Math.min(place(start ?? length), length - 1); at > end; at += step) {
        visit(items[at] ?? 0);
      }
    }
  }

  function holds(test: Test, current: number): boolean {
    if (test.type === 'exists') return tally(test.query, current).count > 0;
    if (test.type === 'not') return !holds(test.test, current);
    switch (test.type) {
      case '&&':
        return holds(test.left, current) && holds(test.right, current);
      case '||':
        return holds(test.left, current) || holds(test.right, current);
      case 'match':
      case 'search': {
        const [text, pattern] = [valueOf(test.left, current), valueOf(test.right, current)];
        if (text?.kind !== 'string' || pattern?.kind !== 'string') return false;
        return matches(test.type, text.text, pattern.text);
      }
      default:
        return compare(
          document,
          valueOf(test.left, current),
          test.type,
          valueOf(test.right, current),
        );
    }
  }

  function valueOf(operand: Operand, current: number): Value {
    if (operand.type === 'literal') return operand.value;
    if (operand.type === 'length') {
      const value = valueOf(operand.of, current);
      if (value?.kind === 'string') return counted(codePoints(value.text));
      return value && 'at' in value ? counted(document.count(value.at)) : undefined;
    }
    const { count, last } = tally(operand.query, current);
    if (operand.type === 'count') return counted(count);
    return count === 1 ? valueAt(document, last) : undefined;
  }

  function tally(query: Query, current: number) {
    const known = rooted.get(query);
    if (known) return known;
    const result: { count: number; last?: number } = { count: 0 };
    walk(query, 0, query.from === '$' ? document.root : current, (value) => {
      result.count++;
      result.last = value;
    });
    if (query.from === '$') rooted.set(query, result);
    return result;
  }
}

function counted(count: number): Value {
  return { kind: 'number', text: String(count) };
}

function codePoints(text: string): number {
  let count = 0;
  for (const _ of text) count++;
  return count;
}
