import type { Check } from './check.ts';
import { compileNow, requireSchema } from './compile-now.ts';
import { isRecord, type Place, type Problem, type Schema } from './json-schema.ts';
import { recordIn } from './json-value.ts';

/** The keywords that compile whenever the meta-schema takes them. `$ref` or `pattern` may not. */
const SURE = new Set(
  `title description examples default format deprecated type enum const required properties
  additionalProperties items anyOf oneOf minimum maximum exclusiveMinimum exclusiveMaximum
  multipleOf minLength maxLength minItems maxItems uniqueItems`.split(/\s+/),
);
const CONTENTS = ['items', 'additionalProperties'];
const CHOICES = ['anyOf', 'oneOf'];

/**
 * As `compileNow`, and throws for the same schemas. A compile takes half a millisecond, which
 * hundreds of tools would add to the start-up, so one that cannot fail waits for the first check.
 */
export function compileLater(schema: Schema): Check {
  const isSure = partsOf(schema, [...CONTENTS, ...CHOICES]).every((part) =>
    Object.keys(part.schema).every((keyword) => SURE.has(keyword)),
  );
  if (!isSure) return compileNow(schema);
  requireSchema(schema);
  let check: Check | undefined;
  return (input) => (check ??= compileNow(schema))(input);
}

/**
 * The defaults that their own schemas refuse. Each would fail every call that relied on it. Only a
 * member's is ever filled in, and not within a choice, so any other does no harm.
 */
export function problemsInDefaults(root: Schema): Problem[] {
  const members = partsOf(root, CONTENTS).filter(({ isMember }) => isMember);
  return members.flatMap(({ place, schema: { description: _words, ...schema } }) => {
    // A reference means nothing apart from its root.
    if (!('default' in schema) || JSON.stringify(schema).includes('"$ref"')) return [];
    const { problems } = compileNow({ type: 'object', properties: { default: schema } })({});
    return problems.map((problem) => ({ ...problem, place: [...place, ...problem.place] }));
  });
}

interface Part {
  place: Place;
  schema: Schema;
  isMember: boolean;
}

/** A schema, and at any depth those of its members and those under `keywords`. */
function partsOf(schema: unknown, keywords: string[], place: Place = [], isMember = false): Part[] {
  if (Array.isArray(schema))
    return schema.flatMap((item, at) => partsOf(item, keywords, [...place, at]));
  if (!isRecord(schema)) return [];
  return [
    { place, schema, isMember },
    ...Object.entries(recordIn(schema.properties)).flatMap(([name, member]) =>
      partsOf(member, keywords, [...place, 'properties', name], true),
    ),
    ...keywords.flatMap((key) => partsOf(schema[key], keywords, [...place, key])),
  ];
}
