import type { ShapeContext, Text } from '../text.ts';
import { offload } from '../worker/offload.ts';
import { OutOfBudget } from './document.ts';
import { extract } from './extract.ts';
import type { Query } from './query.ts';

export { parseQuery } from './parse-query.ts';

const MAX_MB = 128;
/** Work within these two takes some milliseconds, so a worker would only add to it. */
const INLINE_BYTES = 2 ** 20;
const INLINE_BUDGET = 8 * 2 ** 20;

/** The selection as JSON. Undefined if nothing matches. Rejects with the reason if it cannot be made. */
export async function selectJson(text: Text, query: Query, context: ShapeContext) {
  if (text.size > MAX_MB * 2 ** 20) throw new Error(`the text is over ${MAX_MB} MB`);
  if (text.size <= INLINE_BYTES && text.bytes.length === text.size) {
    try {
      return extract(text.bytes, query, leaveToWorker, INLINE_BUDGET);
    } catch (error) {
      if (!(error instanceof OutOfBudget)) throw error;
    }
  }
  return offload({ type: 'select', query }, text, context);
}

/** The cost of a regular expression is not known beforehand. */
function leaveToWorker(): never {
  throw new OutOfBudget();
}
