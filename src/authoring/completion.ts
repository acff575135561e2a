import { isMap, isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { memberSchema, type Place, type Schema, typesOf } from '../schema/json-schema.ts';
import { listIn, recordIn, valueAt } from '../schema/json-value.ts';

export interface Suggestion {
  kind: 'key' | 'value' | 'slot';
  label: string;
  description?: string;
  /** Of a key: what its value is written as. */
  holds?: 'map' | 'list' | 'choice';
  required?: boolean;
}

/** Names that no schema knows, by the key that takes one: `secret`, `tool` or `database`. */
export type Names = Readonly<Record<string, string[]>>;

/** Written into the text at the cursor, so that the parser can say where in the tree that is. */
const CURSOR = 'toolgateCursor';
/** The whole text is parsed at each request. */
const MAX_LENGTH = 2 ** 19;

/** What may be typed at an offset of a YAML tool file. */
export function suggest(root: Schema, text: string, offset: number, names: Names): Suggestion[] {
  if (text.length > MAX_LENGTH) return [];
  const lineStart = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  const before = text.slice(lineStart, offset).replace(/(?<![\w-])\w[\w-]*$/, '');
  const after = text.slice(offset).replace(/^[\w-]*/, '');
  const startsKey = /^\s*(- +)*$/.test(before) && /^[ \t]*(\r?\n|$)/.test(after);
  const marked = text.slice(0, lineStart) + before + CURSOR + (startsKey ? ':' : '') + after;
  const cursor = findCursor(marked);
  if (!cursor) return [];

  const { place, isKey, value } = cursor;
  if (/\{\{\s*$/.test(before)) return slotsAt(value, place);
  if (!cursor.isWhole) return [];
  const schemas = schemasAt(root, value, place);
  if (isKey) return keysOf(schemas, valueAt(value, place));
  const key = String(place.at(-1));
  const named = schemas.length > 0 && Object.hasOwn(names, key) ? (names[key] ?? []) : [];
  return [...new Set([...valuesOf(schemas), ...named])].map((label) => ({ kind: 'value', label }));
}

/** For a key, `place` is that of its map. The parser makes what it can of a broken text. */
function findCursor(text: string) {
  const document = parseDocument(text, { merge: true, logLevel: 'silent', uniqueKeys: false });
  let found: { place: Place; isKey: boolean; isWhole: boolean } | undefined;
  visit(document, {
    Scalar(role, node, ancestors) {
      if (!String(node.value).includes(CURSOR)) return undefined;
      const place = ancestors.flatMap((parent, index): Place => {
        const child = ancestors[index + 1] ?? node;
        if (isSeq(parent)) return [parent.items.indexOf(child)];
        const isValue = isPair(parent) && parent.value === child && !isMap(parent.key);
        return isValue && isScalar(parent.key) ? [String(parent.key.value)] : [];
      });
      found = { place, isKey: role === 'key', isWhole: node.value === CURSOR };
      return visit.BREAK;
    },
  });
  try {
    return found && { ...found, value: document.toJS() as unknown };
  } catch {
    // An alias that has no anchor yet.
    return undefined;
  }
}

function schemasAt(root: Schema, value: unknown, place: Place): Schema[] {
  return place.reduce<Schema[]>(
    (schemas, key, depth) =>
      schemas.flatMap((schema) => {
        const member = memberSchema(schema, key);
        return member ? withBranches(member, valueAt(value, place.slice(0, depth + 1))) : [];
      }),
    [root],
  );
}

/** The schema, its choices, and the conditional parts that apply to the value. */
function withBranches(schema: Schema, value?: unknown): Schema[] {
  const conditionals = (schema.allOf ?? []) as { if: Schema; then: Schema }[];
  const applies = ({ properties = {} }: Schema) =>
    Object.entries(properties).every(([key, rule]) => valueAt(value, [key]) === rule.const);
  const branches = [
    ...((schema.anyOf ?? []) as Schema[]),
    ...conditionals.filter((rule) => applies(rule.if)).map((rule) => rule.then),
  ];
  return [schema, ...branches.flatMap((branch) => withBranches(branch, value))];
}

function keysOf(schemas: Schema[], present: unknown): Suggestion[] {
  const keys = new Map<string, Suggestion>();
  for (const { properties = {}, required } of schemas) {
    for (const [label, member] of Object.entries(properties)) {
      if (member.doNotSuggest || keys.has(label) || label in recordIn(present)) continue;
      keys.set(label, {
        kind: 'key',
        label,
        description: member.description,
        holds: shapeOf(withBranches(member)),
        required: required?.includes(label),
      });
    }
  }
  return [...keys.values()];
}

function shapeOf(schemas: Schema[]): Suggestion['holds'] {
  if (valuesOf(schemas).length > 0) return 'choice';
  const types = schemas.flatMap(typesOf);
  if (types.includes('object')) return 'map';
  return types.includes('array') ? 'list' : undefined;
}

function valuesOf(schemas: Schema[]): string[] {
  return schemas
    .flatMap(
      (schema) =>
        schema.enum ?? schema.examples ?? (schema.type === 'boolean' ? [true, false] : []),
    )
    .flatMap((value) =>
      typeof value === 'string' || typeof value === 'boolean' ? `${value}` : [],
    );
}

/** The tool's inputs, and in a workflow its other steps and the item of a loop. */
function slotsAt(root: unknown, place: Place): Suggestion[] {
  const tool = valueAt(root, place.slice(0, 2));
  const input = valueAt(tool, ['input']);
  const inputs = valueAt(input, ['type']) === 'object' ? valueAt(input, ['properties']) : input;
  const steps = place[2] === 'workflow' ? listIn(valueAt(tool, ['workflow', 'steps'])) : [];
  const current = place[3] === 'steps' ? steps[Number(place[4])] : undefined;

  return [
    ...Object.entries(recordIn(inputs)).flatMap(([name, schema]) =>
      slot(name, valueAt(schema, ['description'])),
    ),
    ...steps
      .filter((step) => step !== current)
      .flatMap((step) => slot(valueAt(step, ['id']), 'The result of that step.')),
    ...(valueAt(current, ['for_each']) ? slot('item', 'Each item of for_each.') : []),
  ];
}

function slot(label: unknown, about: unknown): Suggestion[] {
  const description = typeof about === 'string' ? about : undefined;
  return typeof label === 'string' ? [{ kind: 'slot', label, description }] : [];
}
