import { mayBeRounded } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { invalid } from '../tool.ts';

/** A list stays one, for PostgreSQL's arrays. */
export type Param = string | number | boolean | null | Buffer | Param[];

export function toParams(values: unknown[]): Param[] {
  return values.map((value, index) => {
    const place = `params[${index}]`;
    if (holdsRounded(value)) {
      throw invalid(
        `${place} has an integer too large for JSON to keep exact. Give it as a string.`,
      );
    }
    if (!isRecord(value)) return value as Param;
    if (Object.keys(value).join() !== 'hex') return JSON.stringify(value);
    if (typeof value.hex !== 'string' || value.hex.length % 2 || /[^\da-f]/i.test(value.hex)) {
      throw invalid(`${place}.hex must be pairs of hex digits, like "00ff".`);
    }
    return Buffer.from(value.hex, 'hex');
  });
}

function holdsRounded(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return mayBeRounded(value);
  return Object.values(value).some(holdsRounded);
}
