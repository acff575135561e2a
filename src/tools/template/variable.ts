import { LRUCache } from 'lru-cache';
import { formatSlot } from '../../config/slots.ts';
import { messageOf } from '../../contract/failure.ts';
import { suggestName } from '../../schema/nearest.ts';
import { OutOfBudget } from '../shape/json/document.ts';
import { extract } from '../shape/json/extract.ts';
import { parseQuery } from '../shape/json/parse-query.ts';
import { matchPattern } from '../shape/json/patterns.ts';
import type { Query } from '../shape/json/query.ts';
import { invalid } from '../tool.ts';
import { parseExact, toJson } from './exact.ts';
import type { PlacedSlot, Report } from './template.ts';

/** Gives the part of a value that a slot's path names. Undefined if there is no such part. */
export type Variable = (path: string) => unknown;

/** Bytes that one path may scan. It runs on the main thread, so this stays under a second. */
const BUDGET = 128 * 2 ** 20;

const queries = new LRUCache<string, Query>({
  max: 1000,
  memoMethod: (path) => parseQuery(`$${path}`),
});

export function select(json: Buffer, query: Query): Buffer | undefined {
  try {
    return extract(json, query, matchPattern, BUDGET);
  } catch (error) {
    throw error instanceof OutOfBudget ? invalid('A path is too costly for this data.') : error;
  }
}

export function jsonVariable(json: Buffer): Variable {
  const known = new Map<string, unknown>();
  function valueAt(path: string): unknown {
    if (!known.has(path)) known.set(path, find(path));
    return known.get(path);
  }
  function find(path: string): unknown {
    const query = queries.memo(path);
    const found = select(json, query);
    if (found) return parseExact(found.toString());
    // An empty list is an answer, but a list that is not there is a wrong path.
    if (!query.singular) return select(json, stemOf(query)) && [];
    const whole = path.endsWith('.length') && valueAt(path.slice(0, -'.length'.length));
    return Array.isArray(whole) ? whole.length : undefined;
  }
  return valueAt;
}

/** The start of a query, for as long as it names one place. */
function stemOf(query: Query): Query {
  const end = query.segments.findIndex(
    ({ descend, selectors }) =>
      descend || selectors.length > 1 || !['name', 'index'].includes(selectors[0]?.type ?? ''),
  );
  return { ...query, segments: query.segments.slice(0, end), singular: true };
}

export function variableOf(value: unknown): Variable {
  let parts: Variable | undefined;
  return (path) => {
    if (path === '' || value === undefined) return value;
    return (parts ??= jsonVariable(Buffer.from(toJson(value))))(path);
  };
}

/** Reports the slots that name nothing, or whose path is not one. */
export function checkSlots(slots: PlacedSlot[], names: string[], report: Report): void {
  for (const slot of slots) {
    const fault = (why: string) =>
      report({ place: slot.place, message: `has ${formatSlot(slot)}, ${why}` });
    if (!names.includes(slot.name)) {
      const next =
        names.length > 0 ? suggestName(slot.name, names) : 'It names an input or a step.';
      fault(`but there is no "${slot.name}" at that point. ${next}`);
    }
    try {
      queries.memo(slot.path);
    } catch (error) {
      fault(messageOf(error).replace(/^select/, 'whose path'));
    }
  }
}
