import { lazy } from '../../contract/lazy.ts';
import type { Check } from '../../schema/check.ts';
import { coerce } from '../../schema/coerce.ts';
import { isRecord, type JsonType, type Schema } from '../../schema/json-schema.ts';

const TYPES: JsonType[] = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
/** Every value has one of these types, so none is converted or left out. */
const ANYTHING: Schema = { type: TYPES };

/** Coerces only. The server validates, in its own dialect of JSON Schema and in its own words. */
export function coercing(inputSchema: unknown): Check {
  const schema = lazy(() => certain(inputSchema));
  return (given) => {
    const value = coerce(given, schema());
    const problems = isRecord(value)
      ? []
      : [{ place: ['arguments'], message: 'must be an object.' }];
    return { value, problems };
  };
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

  const members = Object.entries(isRecord(properties) ? properties : {});
  const isUniform = isRecord(additionalProperties) && !schema.patternProperties;
  return {
    type: schema.nullable ? [...type, 'null'] : type,
    enum: Array.isArray(schema.enum) ? schema.enum : undefined,
    items: schema.prefixItems ? undefined : certain(items),
    properties: Object.fromEntries(members.map(([name, member]) => [name, certain(member)])),
    additionalProperties: isUniform && certain(additionalProperties),
  };
}
