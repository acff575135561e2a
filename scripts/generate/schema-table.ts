import { type Schema, typesOf } from '../../src/schema/json-schema.ts';

export type Field = { name: string; schema: Schema; required?: boolean };

/** A Markdown table with a row for each field. `kind` heads the column of names. */
export function fieldTable(kind: string, fields: Field[]): string {
  const rows = fields.map(({ name, schema, required }) => [
    `\`${name}\``,
    describeType(schema) + (required ? ', required' : ''),
    schema.default === undefined ? '' : code(schema.default),
    describe(schema),
  ]);
  return [[kind, 'Type', 'Default', 'Meaning'], ['---', '---', '---', '---'], ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

/** The members of an object, each followed by its own, as `oauth.scope` or `steps[].id`. */
export function membersOf(object: Schema, prefix = ''): Field[] {
  return Object.entries(object.properties ?? {}).flatMap(([key, schema]) => [
    { name: prefix + key, schema, required: object.required?.includes(key) },
    ...membersOf(schema, `${prefix}${key}.`),
    ...membersOf(schema.items ?? {}, `${prefix}${key}[].`),
  ]);
}

/** What a list or a map holds. */
export function entryOf({ items, additionalProperties }: Schema): Schema | undefined {
  return items ?? (typeof additionalProperties === 'object' ? additionalProperties : undefined);
}

/** A description that was written for a model has no code marks, and Markdown would misread it. */
export function prose(text = ''): string {
  return text.replaceAll(/`[^`]*`|[\\*<]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

function describe({ description, enum: values, enumDescriptions }: Schema): string {
  const meanings = Array.isArray(enumDescriptions) ? enumDescriptions : [];
  const each = meanings.map((meaning, index) => `${code(values?.[index])}: ${meaning}`);
  return [prose(description), ...each].join(' ');
}

const BOUNDS = { minimum: '≥', exclusiveMinimum: '>', maximum: '≤' };
const SIZES = { maxLength: 'characters', maxItems: 'items' };

function describeType(schema: Schema): string {
  if (schema.enum) return schema.enum.map(code).join(', ');
  const entry = entryOf(schema);
  const type = entry
    ? `${schema.items ? 'list' : 'map'} of ${describeType(entry)}`
    : typesOf(schema).join(' or ') || 'any';
  const stated = (table: Record<string, string>) =>
    Object.entries(table)
      .filter(([keyword]) => keyword in schema)
      .map(([keyword, word]) => ({ word, value: String(schema[keyword]) }));
  const bounds = stated(BOUNDS).map(({ word, value }) => `${word} ${value}`);
  const sizes = stated(SIZES).map(({ word, value }) => `, up to ${value} ${word}`);
  return `${type} ${bounds.join(' and ')}`.trim() + sizes.join('');
}

function code(value: unknown): string {
  return `\`${JSON.stringify(value, null, 1).replaceAll(/\n\s*/g, ' ')}\``;
}
