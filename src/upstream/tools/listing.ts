import type { Offered } from '../../contract/upstream.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { pointedAt } from '../../schema/json-value.ts';

type Node = Record<string, unknown>;

const MAX_KILOBYTES = 256;
const MAX_DEPTH = 64;
const UNIONS = ['oneOf', 'anyOf', 'allOf'];
/** The keywords whose value is a schema or a list of them, and those that hold schemas by name. */
const NESTED = ['items', 'prefixItems', 'additionalProperties', ...UNIONS];
const NAMED = ['properties', 'patternProperties', '$defs', 'definitions'];
const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'];

/** A client refuses the whole list if one tool has a member of another type. */
const MEMBERS: Record<string, (value: unknown) => boolean> = {
  title: (value) => typeof value === 'string',
  description: (value) => typeof value === 'string',
  annotations: (value) =>
    isRecord(value) &&
    HINTS.every((hint) => value[hint] === undefined || typeof value[hint] === 'boolean') &&
    (value.title === undefined || typeof value.title === 'string'),
  icons: (value) =>
    Array.isArray(value) && value.every((icon) => isRecord(icon) && typeof icon.src === 'string'),
  outputSchema: (value) =>
    isRecord(value) && value.type === 'object' && !faultIn(value) && refsResolve(value, value),
  execution: isRecord,
  _meta: isRecord,
};

/**
 * A tool's listing as its server gave it, but for what would make a client drop it or its
 * neighbours. Throws the reason if that cannot be repaired.
 */
export function repaired(tool: Offered): Offered {
  if (JSON.stringify(tool).length > MAX_KILOBYTES * 1000) {
    throw new Error(`its definition is over ${MAX_KILOBYTES} KB`);
  }
  const given = tool.inputSchema ?? {};
  if (!isRecord(given) || ![given.type ?? 'object'].flat().includes('object')) {
    throw new Error('its input schema does not describe an object');
  }
  const fault = faultIn(given);
  if (fault) throw new Error(`its input schema ${fault}`);

  const sound = Object.entries(tool).filter(([name, value]) => MEMBERS[name]?.(value) !== false);
  const inputSchema = withItems({ ...flattened(given, given), type: 'object' });
  return { ...(Object.fromEntries(sound) as Offered), inputSchema };
}

function faultIn({ properties = {}, required = [] }: Node): string | undefined {
  if (!isRecord(properties)) return 'has properties that are not an object';
  const isNames = Array.isArray(required) && required.every((name) => typeof name === 'string');
  return isNames ? undefined : 'has a required that is not a list of names';
}

/** Clients compile every output schema as they list, and one dangling reference fails them all. */
function refsResolve(node: unknown, root: Node): boolean {
  if (typeof node !== 'object' || node === null) return true;
  const { $ref } = node as Node;
  if (typeof $ref === 'string' && pointedAt(root, $ref) === undefined) return false;
  return Object.values(node).every((member) => refsResolve(member, root));
}

/**
 * One object in place of a union or a `$ref` at the root, which model APIs refuse. It admits every
 * form, and the server still checks which one it was sent.
 */
function flattened(schema: Node, root: Node, budget = { branches: 200 }): Node {
  const { oneOf, anyOf, allOf, $ref, ...own } = schema;
  if (!(oneOf ?? anyOf ?? allOf ?? $ref)) return schema;

  function flatten(branch: unknown): Node {
    if (budget.branches-- === 0 || !isRecord(branch) || faultIn(branch)) {
      throw new Error('its input schema has a union or $ref at the root that is not of objects');
    }
    return flattened(branch, root, budget);
  }
  const listOf = (branches: unknown) => [branches ?? []].flat().map(flatten);
  const target = typeof $ref === 'string' ? [flatten(pointedAt(root, $ref))] : [];
  const always = [own, ...target, ...listOf(allOf)];
  const either = [...listOf(oneOf), ...listOf(anyOf)];

  const requiredBy = ({ required = [] }: Node) => required as string[];
  const inEvery = (name: string) => either.every((branch) => requiredBy(branch).includes(name));
  const required = [...always.flatMap(requiredBy), ...either.flatMap(requiredBy).filter(inEvery)];
  const properties = { ...merged(either, 'anyOf'), ...merged(always, 'allOf') };
  return { ...own, properties, required: [...new Set(required)] };
}

function merged(branches: Node[], union: 'anyOf' | 'allOf'): Node {
  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, form] of branches.flatMap(({ properties }) =>
    Object.entries(properties ?? {}),
  )) {
    forms.set(
      name,
      (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(form), form),
    );
  }
  return Object.fromEntries(
    [...forms].map(([name, byText]) => {
      const all = [...byText.values()];
      return [name, all.length > 1 ? { [union]: all } : all[0]];
    }),
  );
}

/** VS Code fails a whole chat request over one array with no `items`. */
function withItems(node: unknown, depth = 0): unknown {
  if (depth > MAX_DEPTH) throw new Error(`its input schema is nested more than ${MAX_DEPTH} deep`);
  const inner = (member: unknown) => withItems(member, depth + 1);
  if (Array.isArray(node)) return node.map(inner);
  if (!isRecord(node)) return node;

  const copy = { ...node };
  for (const keyword of NESTED) if (keyword in node) copy[keyword] = inner(node[keyword]);
  for (const keyword of NAMED) {
    if (!isRecord(node[keyword])) continue;
    // The SDK's client takes only objects for properties, and `{}` means what `true` does.
    const members = Object.entries(node[keyword]).map(([name, member]) => [
      name,
      isRecord(member) ? inner(member) : member === false ? { not: {} } : {},
    ]);
    copy[keyword] = Object.fromEntries(members);
  }
  if ([node.type].flat().includes('array')) copy.items ??= {};
  return copy;
}
