import { lazy } from '../../contract/lazy.ts';
import type { Check } from '../../schema/check.ts';
import { coerce, mayBeRounded } from '../../schema/coerce.ts';
import {
  isRecord,
  type JsonType,
  memberSchema,
  type Place,
  type Problem,
  type Schema,
  typesOf,
} from '../../schema/json-schema.ts';
import { recordIn } from '../../schema/json-value.ts';

const TYPES: JsonType[] = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
/** Every value has one of these types, so none is converted or left out. */
const ANYTHING: Schema = { type: TYPES };

/** Coerces only. The server validates, in its own dialect of JSON Schema and in its own words. */
export function coercing(inputSchema: unknown): Check {
  const schema = lazy(() => certain(inputSchema));
  return (given) => {
    const value = coerce(given, schema());
    const problems = isRecord(value)
      ? keepDigits(value, given, schema(), [])
      : [{ place: ['arguments'], message: 'must be an object.' }];
    return { value, problems };
  };
}

/**
 * An id that has lost its last digits is another thing's id. One that came as text is put back in
 * `holder` as it came. One that came as a number is refused, unless the schema asks for a float.
 */
function keepDigits(holder: object, given: unknown, schema: Schema, at: Place): Problem[] {
  return Object.entries(holder).flatMap(([key, value]: [string, unknown]) => {
    const isNested = typeof value === 'object' && value !== null;
    if (!isNested && !mayBeRounded(value)) return [];
    const isList = Array.isArray(holder);
    const inner = (isList ? schema.items : memberSchema(schema, key)) ?? ANYTHING;
    const original = typeof given === 'object' && (given as Record<string, unknown> | null)?.[key];
    const place = [...at, isList ? Number(key) : key];
    if (isNested) return keepDigits(value, original, inner, place);
    if (typeof original === 'string') {
      Object.assign(holder, { [key]: original });
      return [];
    }
    const types = typesOf(inner);
    if (types.includes('number') && !types.includes('integer')) return [];
    return { place, message: 'has too many digits to be passed on exactly. Send it as a string.' };
  });
}

/** The part of a server's schema that leaves no doubt about a value's type. */
function certain(schema: unknown): Schema {
  if (!isRecord(schema)) return ANYTHING;
  const { anyOf, items, properties, additionalProperties } = schema;

  // How Pydantic and Zod write a value that may be null.
  if (schema.type === undefined && Array.isArray(anyOf) && anyOf.length === 2) {
    const others = anyOf.filter((branch) => !isRecord(branch) || branch.type !== 'null');
    if (others.length === 1) return certain({ ...others[0], nullable: true });
  }
  const type = TYPES.filter((name) => [schema.type].flat().includes(name));
  if (type.length === 0) return ANYTHING;

  const members = Object.entries(recordIn(properties));
  const isUniform = isRecord(additionalProperties) && !schema.patternProperties;
  return {
    type: schema.nullable ? [...type, 'null'] : type,
    enum: Array.isArray(schema.enum) ? schema.enum : undefined,
    items: schema.prefixItems ? undefined : certain(items),
    properties: Object.fromEntries(members.map(([name, member]) => [name, certain(member)])),
    additionalProperties: isUniform && certain(additionalProperties),
  };
}
