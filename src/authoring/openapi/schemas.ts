import { coerce } from '../../schema/coerce.ts';
import { type JsonType, type Schema, typesOf } from '../../schema/json-schema.ts';
import { listIn, recordIn } from '../../schema/json-value.ts';
import { brief, flagOf, type Node, resolve, textOf } from './document.ts';

const TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const BOUNDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];
const MAX_DEPTH = 5;
const MAX_NODES = 80;
const MAX_PARTS = 200;
const MAX_OPTIONS = 60;

/** A schema with its `$ref` followed and its `allOf` merged. Its members are still as written. */
export function merged(document: Node, written: unknown): Node {
  const whole: Node = {};
  const properties = Object.create(null) as Node;
  const required: unknown[] = [];
  // A Set visits what is added meanwhile, and each part once, so cycles end.
  const parts = new Set([written]);
  for (const part of parts) {
    const { allOf, ...node } = resolve(document, part);
    for (const [key, value] of Object.entries(node)) whole[key] ??= value;
    for (const [name, member] of Object.entries(recordIn(node.properties))) {
      properties[name] = name in properties ? { allOf: [properties[name], member] } : member;
    }
    required.push(...listIn(node.required));
    if (parts.size < MAX_PARTS) for (const next of listIn(allOf)) parts.add(next);
  }
  return whole.properties ? { ...whole, properties, required } : { ...whole, required };
}

/** The members that a request may carry. */
export function writableMembers(document: Node, { properties }: Node): [string, unknown][] {
  return Object.entries(recordIn(properties)).filter(
    ([, node]) => !flagOf(merged(document, node).readOnly),
  );
}

/**
 * A JSON Schema that stands alone and suits a tool list. Where it would be too large or would
 * recur, it says less, and so accepts more: the API has the last word.
 */
export function toInputSchema(document: Node, written: unknown): Schema {
  let nodes = 0;

  function convert(value: unknown, room: number, above: unknown[]): Schema {
    const node = merged(document, value);
    const schema = scalarRules(node, above.length === 0 ? 300 : 120);
    const id = recordIn(value).$ref ?? value;
    if (++nodes > MAX_NODES || room === 0 || above.includes(id)) return schema;

    const inner = (member: unknown) => convert(member, room - 1, [...above, id]);
    const members = writableMembers(document, node);
    const required = members
      .map(([name]) => name)
      .filter((key) => listIn(node.required).includes(key));
    const choices = listIn(node.oneOf ?? node.anyOf).map(inner);
    if (flagOf(node.nullable) && choices.length > 0) choices.push({ type: 'null' });
    const others = Object.keys(recordIn(node.additionalProperties)).length > 0;
    return {
      ...schema,
      ...(node.items !== undefined && !node.prefixItems && { items: inner(node.items) }),
      ...(members.length > 0 && {
        properties: Object.fromEntries(members.map(([name, member]) => [name, inner(member)])),
      }),
      ...(required.length > 0 && { required }),
      ...(others && { additionalProperties: inner(node.additionalProperties) }),
      // Choices that were cut short may overlap, which `oneOf` would refuse.
      ...(choices.length > 0 && { anyOf: choices }),
    };
  }

  for (let depth = MAX_DEPTH; ; depth--) {
    nodes = 0;
    const schema = convert(written, depth, []);
    if (nodes <= MAX_NODES) return schema;
  }
}

/** A default is only mentioned. Sent with every call, it would undo a setting in each PATCH. */
function scalarRules(node: Node, maxDescription: number): Schema {
  const implied = node.properties ? 'object' : node.items ? 'array' : undefined;
  const stated = [node.type ?? implied].flat().filter((type) => TYPES.includes(type)) as JsonType[];
  const nullable = flagOf(node.nullable) && stated.length > 0;
  const types = [...new Set(nullable ? [...stated, 'null' as const] : stated)];
  // YAML reads the 1 in `enum: [1, 2]` as a number, whatever the type says.
  const typed = (option: unknown) =>
    stated.join() === 'string' && /number|boolean/.test(typeof option) ? String(option) : option;
  const options = ('const' in node ? [node.const] : listIn(node.enum)).map(typed);
  const description = [
    brief(node.description, maxDescription),
    node.default != null && brief(`Default: ${JSON.stringify(node.default)}.`, 80),
  ]
    .filter(Boolean)
    .join(' ');

  const rules: Node = {};
  if (types.length > 0) rules.type = types.length === 1 ? types[0] : types;
  if (description) rules.description = description;
  // 3.1 marks a file by its media type.
  const format = node.contentMediaType && !node.contentEncoding ? 'binary' : textOf(node.format);
  if (format) rules.format = format;
  if (options.length > 0 && options.length <= MAX_OPTIONS) {
    rules.enum = [...new Set(nullable ? [...options, null] : options)];
  }
  return { ...rules, ...boundsOf(node) };
}

function boundsOf(node: Node): Node {
  // An exclusive bound is a flag in 3.0, and a number in 3.1.
  const exclusive = (keyword: string, bound: string) =>
    node[flagOf(node[keyword]) ? bound : keyword];
  const written = {
    ...Object.fromEntries(BOUNDS.map((bound) => [bound, node[bound]])),
    exclusiveMinimum: exclusive('exclusiveMinimum', 'minimum'),
    exclusiveMaximum: exclusive('exclusiveMaximum', 'maximum'),
  };
  const bounds: Node = {};
  for (const [keyword, value] of Object.entries(written)) {
    const limit = coerce(value, { type: 'number' });
    if (Number.isFinite(limit)) bounds[keyword] = limit;
  }
  return bounds;
}

export function isA(type: JsonType, schema: Schema): boolean {
  return typesOf(schema).includes(type);
}
