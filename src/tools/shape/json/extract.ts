import { JsonDocument } from './document.ts';
import { evaluate, type Matcher } from './evaluate.ts';
import type { Query } from './query.ts';
import { CLOSE_ARRAY, COMMA, copyCompact, findFault, OPEN_ARRAY } from './scan.ts';

const MAX_SELECTION_MB = 64;

/**
 * What the query selects, as compact JSON: the value itself for a singular query, else an array.
 * Undefined if nothing matches. Throws OutOfBudget, or an Error that says why it cannot be done.
 */
export function extract(json: Buffer, query: Query, matches: Matcher, budget = Infinity) {
  const fault = findFault(json);
  if (fault) throw new Error(`the text is not JSON that can be read: ${fault}`);

  const document = new JsonDocument(json, budget);
  let output = Buffer.allocUnsafeSlow(1024);
  let size = 0;
  evaluate(document, query, matches, (value) => {
    const source = document.source(value);
    const needed = size + source.length + 2;
    if (needed > MAX_SELECTION_MB * 2 ** 20) {
      throw new Error(`the selection is over ${MAX_SELECTION_MB} MB, so narrow it`);
    }
    if (needed > output.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(needed, 2 * output.length));
      output.copy(larger, 0, 0, size);
      output = larger;
    }
    if (!query.singular) output[size] = size++ === 0 ? OPEN_ARRAY : COMMA;
    size = copyCompact(source, output, size);
  });
  if (size === 0) return undefined;
  if (!query.singular) output[size++] = CLOSE_ARRAY;
  return output.subarray(0, size);
}
