import { flatten } from '../../contract/http-input.ts';
import { mayBeRounded } from '../../schema/coerce.ts';
import { invalid } from '../tool.ts';

export function toPairs(argument: string, fields: Record<string, unknown>): [string, string][] {
  return flatten(fields).map(([name, value]) => [name, toText(`${argument}.${name}`, value)]);
}

/** A string as it is; anything else as JSON. */
export function toText(argument: string, value: unknown): string {
  if (typeof value === 'string') return value;
  return JSON.stringify(value, (_key, member: unknown) => {
    if (!mayBeRounded(member)) return member;
    const how = argument === 'body' ? 'Give body as a string of JSON' : 'Give it as a string';
    throw invalid(
      `${argument} has a number too large to arrive here exactly. ${how}, to keep every digit.`,
    );
  });
}
