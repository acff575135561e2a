import { formatSlot, parseSlots } from '../../config/slots.ts';
import { messageOf } from '../../contract/failure.ts';
import type { Place } from '../../schema/json-schema.ts';
import { parseQuery } from '../shape/json/parse-query.ts';
import type { Query, Test } from '../shape/json/query.ts';
import { openQuote } from '../template/encoders.ts';
import { toJson } from '../template/exact.ts';
import type { PlacedSlot, Report, Template } from '../template/template.ts';
import { select } from '../template/variable.ts';

const EXAMPLES = `Examples: {{a.status}} == 200, {{item.name}} != 'x' && !{{item.archived}}, length({{a.body.items}}) > 0.`;

/**
 * A condition is a JSONPath filter in which each slot stands for its value. The values go into
 * the document that is filtered, never into the expression.
 */
export function compileCondition(text: string, place: Place, report: Report): Template<boolean> {
  const slots: PlacedSlot[] = [];
  let filter = '';
  for (const part of parseSlots(text)) {
    if (typeof part === 'string') {
      filter += part;
      continue;
    }
    if (openQuote(filter)) {
      report({ place, message: `has ${formatSlot(part)} in quotes. Write it without them.` });
    }
    filter += `@[${slots.push({ ...part, place }) - 1}].value`;
  }

  try {
    const query = toQuery(filter);
    return {
      slots,
      fill(valueOf) {
        const values = slots.map(valueOf).map((value) => ({ value, truthy: isTruthy(value) }));
        return select(Buffer.from(toJson([values])), query) !== undefined;
      },
    };
  } catch (error) {
    const why = /^select is not a JSONPath: (.*?)( at character \d+)?\. Ex/.exec(messageOf(error));
    report({ place, message: `is not a condition${why ? `: ${why[1]}` : ''}. ${EXAMPLES}` });
    return { slots, fill: () => false };
  }
}

function toQuery(filter: string): Query {
  const query = parseQuery(`$[?${filter}]`);
  const [segment, ...further] = query.segments;
  const [selector, ...others] = segment?.selectors ?? [];
  if (selector?.type !== 'filter' || further.length + others.length > 0) throw new Error();
  askForTruth(selector.test);
  return query;
}

/** To JSONPath a bare value asks only whether it exists, so `false` would pass. */
function askForTruth(test: Test): void {
  if (test.type === 'not') askForTruth(test.test);
  if (test.type === '&&' || test.type === '||') [test.left, test.right].forEach(askForTruth);
  if (test.type === 'exists' && test.query.segments.length === 2) {
    test.query.segments[1] = { descend: false, selectors: [{ type: 'name', name: 'truthy' }] };
  }
}

/** Undefined, not false, so that it is left out of the document. */
function isTruthy(value: unknown): true | undefined {
  return (Array.isArray(value) ? value.length > 0 : Boolean(value)) || undefined;
}
