import { appendQuery, flatten } from '../../contract/http-input.ts';
import { oneLine } from '../../contract/text.ts';
import { MASK } from '../../policy/redact.ts';
import { CUT } from '../../policy/redact-arguments.ts';
import { asText, recordIn } from '../../schema/json-value.ts';
import type { AuditedCall } from '../../store/audit/record.ts';

/** How `redactLine` ends a string that it has cut. */
const CUT_STRING = /… \(\d+ characters\)$/;
const NAMED_GAPS = 5;

/** A sentence on what the audit did not keep of these arguments, if there is anything. */
export function describeGaps(input: unknown, holder = 'The audit log'): string | undefined {
  const gaps = { redacted: new Set<string>(), 'cut short': new Set<string>() };

  function visit(value: unknown, path: string[]): void {
    if (typeof value === 'string') {
      const place = oneLine(path.filter((name) => name !== CUT).join('.'), 60) || 'the arguments';
      if (value.includes(MASK)) gaps.redacted.add(place);
      if (value === CUT || CUT_STRING.test(value)) gaps['cut short'].add(place);
    } else if (typeof value === 'object' && value !== null) {
      for (const [name, member] of Object.entries(value)) visit(member, [...path, name]);
    }
  }
  visit(input, []);

  const clauses = Object.entries(gaps).flatMap(([fate, places]) => {
    const named = [...places].slice(0, NAMED_GAPS).join(', ');
    const others = places.size > NAMED_GAPS ? ` and ${places.size - NAMED_GAPS} more` : '';
    return named ? `${named}${others} ${fate}` : [];
  });
  return clauses.length > 0 ? `${holder} has ${clauses.join(', and ')}.` : undefined;
}

/** The arguments, less the member that stands for those left out, which no tool would take. */
export function argumentsOf({ arguments: input }: AuditedCall): Record<string, unknown> {
  const { [CUT]: _leftOut, ...kept } = recordIn(input);
  return kept;
}

/** The URL that an `http_request` asked for, with its `query` added as the tool adds it. */
export function requestedUrl(call: AuditedCall): URL | undefined {
  if (call.tool_name !== 'http_request') return undefined;
  const { url: typed, query } = argumentsOf(call);
  const url = typeof typed === 'string' ? URL.parse(typed) : null;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return undefined;
  appendQuery(url, fieldsOf(query));
  url.hash = '';
  return url;
}

export function fieldsOf(fields: unknown): [string, string][] {
  return flatten(recordIn(fields)).map(([name, item]) => [name, asText(item)]);
}
