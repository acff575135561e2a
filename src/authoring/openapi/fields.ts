import { type Schema, typesOf } from '../../schema/json-schema.ts';
import { listIn } from '../../schema/json-value.ts';
import { isA } from './schemas.ts';

/** A template has a fixed set of fields, so it has room for only so many objects of a list. */
const MAX_ITEMS = 5;

export interface Spread {
  /** Accepts only what the fields can carry, so that nothing is dropped in silence. */
  schema: Schema;
  /** The name of each field, and the path of its value inside the input. */
  fields: [name: string, path: string][];
}

/** Spreads a value over fields such as `a[b][0][c]`. Undefined if its names are not known ahead. */
export function spread(name: string, written: Schema, path = ''): Spread | undefined {
  const schema = mainChoice(written);
  if (isA('array', schema)) {
    const item = mainChoice(schema.items ?? {});
    if (!isA('object', item) && !isA('array', item))
      return { schema, fields: [[`${name}[]`, path]] };
    const items = Array.from({ length: MAX_ITEMS }, (_, index) =>
      spread(`${name}[${index}]`, item, `${path}[${index}]`),
    );
    return (
      items[0] && {
        schema: { ...schema, items: items[0].schema, maxItems: MAX_ITEMS },
        fields: items.flatMap((each) => each?.fields ?? []),
      }
    );
  }
  if (!isA('object', schema)) return { schema, fields: [[name, path]] };

  const members = Object.entries(schema.properties ?? {}).flatMap(([key, member]) => {
    const step = /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${quoted(key)}]`;
    const part = spread(name ? `${name}[${key}]` : key, member, path + step);
    return part ? { key, ...part } : [];
  });
  const isLost = (key: string) => !members.some((member) => member.key === key);
  if (members.length === 0 || schema.required?.some(isLost)) return undefined;
  const properties = Object.fromEntries(members.map((member) => [member.key, member.schema]));
  return {
    schema: { ...schema, properties, additionalProperties: false },
    fields: members.flatMap(({ fields }) => fields),
  };
}

/** A brace would end the slot. */
function quoted(key: string): string {
  return JSON.stringify(key).replaceAll('{', '\\u007b').replaceAll('}', '\\u007d');
}

/** Of choices, the first that has parts: the others tend to be a shorthand, or "" to unset it. */
function mainChoice(schema: Schema): Schema {
  const { anyOf, ...rest } = schema;
  const choices = listIn(anyOf) as Schema[];
  const main = choices.find((choice) => isA('object', choice) || isA('array', choice));
  if (main) return { ...main, ...rest };
  // With no type, an object could be given, and would be sent as JSON.
  const isOpen = typesOf(schema).length === 0 && choices.length === 0;
  return isOpen ? { type: ['string', 'number', 'boolean'], ...schema } : schema;
}
