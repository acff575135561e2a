import { isRecord, type Schema, typesOf } from '../../schema/json-schema.ts';
import { listIn, pointedAt, recordIn } from '../../schema/json-value.ts';

/** The control for a schema. Members are made on demand, since a schema can refer to itself. */
type Control =
  | { kind: 'text' }
  | { kind: 'number' }
  | { kind: 'choice'; options: readonly unknown[] }
  | { kind: 'list'; item(): Field }
  | { kind: 'map'; item(): Field }
  | { kind: 'group'; members(): Member[] }
  /** What no control can express. */
  | { kind: 'json' };

export type Field = Control & {
  /** With references followed. */
  schema: Schema;
  /** The types that it takes. None means any. */
  types: readonly string[];
};

export interface Member {
  name: string;
  required: boolean;
  field: Field;
}

const MAX_HOPS = 8;

/** Takes any JSON as a schema, since a tool's may come from another server. */
export function fieldOf(given: unknown, root: unknown = given): Field {
  const schema = resolve(given, root);
  const branches = branchesOf(schema).map((branch) => resolve(branch, root));
  const stated = [schema.type ?? branches.flatMap(typesOf)].flat();
  const types = [...new Set(stated)].filter((type) => typeof type === 'string' && type !== 'null');
  return { schema, types, ...controlFor(schema, types, branches, root) };
}

function controlFor(schema: Schema, types: string[], branches: Schema[], root: unknown): Control {
  if (Array.isArray(schema.enum)) return { kind: 'choice', options: schema.enum };
  if ('const' in schema) return { kind: 'choice', options: [schema.const] };
  if (branches.length > 0 && branches.every((branch) => 'const' in branch))
    return { kind: 'choice', options: branches.map((branch) => branch.const) };

  const properties = Object.entries(recordIn(schema.properties));
  if (properties.length > 0) {
    const required = listIn(schema.required);
    const members = () =>
      properties.map(([name, member]) => ({
        name,
        required: required.includes(name),
        field: fieldOf(member, root),
      }));
    return { kind: 'group', members };
  }

  const composed = branches.length > 0 || 'allOf' in schema || '$ref' in schema;
  if (types.includes('string') || (types.length === 0 && !composed)) return { kind: 'text' };
  if (types.length > 0 && types.every((type) => type === 'number' || type === 'integer'))
    return { kind: 'number' };
  if (composed || types.length > 1) return { kind: 'json' };
  if (types[0] === 'boolean') return { kind: 'choice', options: [true, false] };
  if (types[0] === 'array' && isRecord(schema.items) && !schema.prefixItems)
    return { kind: 'list', item: () => fieldOf(schema.items, root) };
  if (types[0] !== 'object' || schema.patternProperties) return { kind: 'json' };
  return schema.additionalProperties === false
    ? { kind: 'group', members: () => [] }
    : { kind: 'map', item: () => fieldOf(schema.additionalProperties, root) };
}

/** Sees through local references, and the wrappers that generators write for "optional". */
function resolve(given: unknown, root: unknown, hops = 0): Schema {
  if (!isRecord(given)) return {};
  if (hops === MAX_HOPS) return given;
  const { $ref, ...beside } = given;
  const target = typeof $ref === 'string' && pointedAt(root, $ref);
  if (isRecord(target)) return resolve({ ...target, ...beside }, root, hops + 1);

  for (const keyword of ['anyOf', 'oneOf', 'allOf']) {
    const { [keyword]: list, ...rest } = given;
    const [only, ...others] = schemasIn(list).filter(({ type }) => type !== 'null');
    if (only && others.length === 0 && !rest.properties)
      return resolve({ ...only, ...rest }, root, hops + 1);
  }
  return given;
}

const branchesOf = (schema: Schema) => schemasIn(schema.anyOf ?? schema.oneOf);
const schemasIn = (list: unknown): Schema[] => listIn(list).filter(isRecord);

/** The field of one member of a value. Where the schema is silent, it takes anything. */
export function memberField(field: Field, key: string | number): Field {
  if (field.kind === 'list' || field.kind === 'map') return field.item();
  const member = field.kind === 'group' && field.members().find(({ name }) => name === key);
  return member ? member.field : fieldOf({});
}
