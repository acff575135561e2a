import { MASK } from '../../policy/redact.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { recordIn, textsIn } from '../../schema/json-value.ts';

/** Shorter values, such as `1`, would mask half of any text. */
const MIN_LENGTH = 4;

/** Masks what the `servers` setting passes to its servers, which their errors may quote. */
export function withoutServerValues(text: string, servers: unknown): string {
  const entries = Object.values(recordIn(servers)).filter(isRecord);
  const values = entries.flatMap(({ env, headers, args, url }) =>
    textsIn([env, headers, args, url]),
  );
  return values
    .flatMap((value) => [value, ...value.split(/[\s/?&=:@#]+/)])
    .filter((part) => part.length >= MIN_LENGTH && !/^https?$/.test(part))
    .sort((a, b) => b.length - a.length)
    .reduce((masked, part) => masked.replaceAll(part, MASK), text);
}
