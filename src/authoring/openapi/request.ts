import { coerce } from '../../schema/coerce.ts';
import type { Schema } from '../../schema/json-schema.ts';
import { listIn, recordIn } from '../../schema/json-value.ts';
import { Unsupported } from '../imported.ts';
import { inputName, literal } from '../names.ts';
import { brief, flagOf, type Node, resolve, textOf } from './document.ts';
import { spread } from './fields.ts';
import { isA, merged, toInputSchema, writableMembers } from './schemas.ts';

/** The specification says to ignore the first three as parameters. The client sets the others. */
const NOT_A_PARAMETER = /^(accept|content-type|authorization|content-length|host)$/i;
const SEPARATORS = new Map<unknown, string>([
  ['spaceDelimited', 'spaces'],
  ['pipeDelimited', '|'],
]);
const JSON_TYPE = /^application\/([\w.-]+\+)?json\b|^(\*|application)\/\*/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded|^multipart\/form-data/i;

const CLASH = 'shares its name with another field';

const FILE: Schema = {
  type: 'object',
  required: ['filename'],
  properties: {
    filename: { type: 'string' },
    content: { type: 'string', description: 'Its text.' },
    base64: { type: 'string', description: 'Its bytes, in place of content.' },
    type: { type: 'string', description: 'Its media type.' },
  },
};

/** With no prototype, so that a field may have any name. */
const noFields = () => Object.create(null) as Record<string, string>;

/** One value of a request: a parameter, or a member of its body. */
interface Value {
  name: string;
  schema: Schema;
  required: boolean;
}

/** Collects the inputs of one operation, and the places where they go. */
export function requestBuilder(document: Node) {
  const input: Record<string, Schema> = {};
  const query = noFields();
  const headers = noFields();
  /** Lists that go into the URL itself, where a slot joins its items with commas. */
  const lists: string[] = [];
  const notes: string[] = [];

  function declare({ name, schema, required }: Value): string {
    const key = inputName(name, input);
    input[key] = required ? schema : { ...schema, optional: true };
    return key;
  }
  const slot = (value: Value) => `{{${declare(value)}}}`;

  function leaveOut({ name, required }: Value, why: string): void {
    if (required) throw new Unsupported(`It needs ${name}, which ${why}.`);
    notes.push(`Left out ${name}, which ${why}.`);
  }

  function addSpread(into: Record<string, string>, value: Value, prefix: string): void {
    const parts = spread(prefix, value.schema);
    if (!parts) return leaveOut(value, 'has fields whose names are not known ahead');
    if (parts.fields.some(([field]) => field in into)) return leaveOut(value, CLASH);
    const key = declare({ ...value, schema: parts.schema });
    for (const [field, path] of parts.fields) into[field] = `{{${key}${path}}}`;
  }

  function valueOf(parameter: Node): Value {
    const [media] = Object.values(recordIn(parameter.content));
    const written = parameter.schema ?? recordIn(media).schema ?? { type: 'string' };
    const description = brief(parameter.description, 300);
    const schema: Node = {
      ...toInputSchema(document, written),
      ...(description && { description }),
    };
    // JSON numbers lose the last digits of a long id, and in a URL or header it is text anyway.
    if (schema.format === 'int64' && schema.type === 'integer') schema.type = ['integer', 'string'];
    const required = flagOf(parameter.required) || parameter.in === 'path';
    const { default: fallback } = merged(document, written);
    if (required && fallback != null) schema.default = coerce(fallback, schema);
    return { name: textOf(parameter.name), schema, required };
  }

  function addQuery(parameter: Node): void {
    const value = valueOf(parameter);
    const { name, schema } = value;
    const style = textOf(parameter.style) || 'form';
    const explodes = flagOf(parameter.explode) ?? style === 'form';
    if (name in query) leaveOut(value, CLASH);
    else if (parameter.content)
      query[name] = slot(isA('array', schema) ? asText(value, 'JSON') : value);
    else if (style === 'deepObject') addSpread(query, value, name);
    else if (explodes && isA('object', schema)) addSpread(query, value, '');
    else if (!explodes && style === 'form' && isA('array', schema)) {
      lists.push(`${encodeURIComponent(name.toWellFormed())}=${slot(value)}`);
    } else query[name] = slot(explodes ? value : joined(value, SEPARATORS.get(style)));
  }

  /** Gives the path with its slots, and the query that must stand in the URL. */
  function addParameters(path: string, parameters: Node[]): string {
    const slots = new Map<string, string>();
    const [address = ''] = path.split('#', 1);
    const filled = address.replaceAll(/\{([^{}]+)\}/g, (_whole, name: string) => {
      const declared = parameters.find((each) => each.in === 'path' && each.name === name);
      if (!slots.has(name))
        slots.set(name, slot(joined(valueOf(declared ?? { name, in: 'path' }))));
      return leadOf(name, declared?.style) + slots.get(name);
    });
    for (const parameter of parameters) {
      const name = textOf(parameter.name);
      if (parameter.in === 'query') addQuery(parameter);
      if (parameter.in === 'cookie') leaveOut(valueOf(parameter), 'is a cookie');
      if (parameter.in === 'header' && !NOT_A_PARAMETER.test(name)) {
        headers[name] = slot(joined(valueOf(parameter)));
      }
    }
    return lists.length > 0
      ? `${filled}${filled.includes('?') ? '&' : '?'}${lists.join('&')}`
      : filled;
  }

  function membersOf(node: Node): Value[] {
    return writableMembers(document, node).map(([name, member]) => ({
      name,
      schema: toInputSchema(document, member),
      required: listIn(node.required).includes(name),
    }));
  }

  function formBody(type: string, media: Node, members: Value[]): Record<string, string> {
    const body = noFields();
    for (const value of members) {
      const { name, schema } = value;
      const { style, explode } = recordIn(recordIn(media.encoding)[name]);
      if (/^multipart/i.test(type)) body[name] = slot({ ...value, schema: withFiles(schema) });
      else if (style === 'deepObject') addSpread(body, value, name);
      else
        body[name] = slot(flagOf(explode) === false ? joined(value, SEPARATORS.get(style)) : value);
    }
    return body;
  }

  /** Gives the template of the body. */
  function addBody(written: unknown): unknown {
    const { content, required } = resolve(document, written);
    const types = Object.keys(recordIn(content));
    const type =
      types.find((each) => JSON_TYPE.test(each)) ??
      types.find((each) => FORM_TYPE.test(each)) ??
      types[0];
    if (type === undefined) return undefined;
    const media = recordIn(recordIn(content)[type]);
    const node = merged(document, media.schema);
    const members = membersOf(node);
    const isJson = JSON_TYPE.test(type) && node.format !== 'binary';
    const whole = (schema: Schema) =>
      slot({ name: 'body', schema, required: flagOf(required) ?? false });
    const unnamed = isJson ? 'application/json' : 'application/octet-stream';
    headers['Content-Type'] = type.includes('*') ? unnamed : literal(type);

    if (FORM_TYPE.test(type)) {
      if (members.length > 0) return formBody(type, media, members);
      return node.additionalProperties === false ? undefined : whole({ type: 'object' });
    }
    if (!isJson) {
      if (node.format === 'binary') notes.push('Its body can only be given as text.');
      return whole({ type: 'string', description: `The body, as ${type}.` });
    }
    const isOpen = node.oneOf ?? node.anyOf ?? node.additionalProperties;
    if (members.length > 0 && !isOpen) {
      return Object.fromEntries(members.map((member) => [member.name, slot(member)]));
    }
    const schema = toInputSchema(document, media.schema);
    // A bare string would be sent as it is, with no quotes.
    return schema.type === 'string' ? `"${whole(schema)}"` : whole(schema);
  }

  return { input, query, headers, notes, addParameters, addBody };
}

/** What stands before the value of a path parameter. */
function leadOf(name: string, style: unknown): string {
  if (style === 'label') return '.';
  return style === 'matrix' ? `;${name}=` : '';
}

/** Where a slot cannot write a list as the API wants it, the agent does. */
function joined(value: Value, separator = 'commas'): Value {
  if (isA('array', value.schema)) return asText(value, `items with ${separator} between`);
  if (!isA('object', value.schema)) return value;
  return asText(value, `names and values with ${separator} between`);
}

function asText(value: Value, form: string): Value {
  const description = `${value.schema.description ?? ''} Written as ${form}.`.trim();
  return { ...value, schema: { type: 'string', description } };
}

function withFiles(schema: Schema): Schema {
  const { description, format, items } = schema;
  if (format === 'binary') return { ...FILE, ...(description && { description }) };
  return items ? { ...schema, items: withFiles(items) } : schema;
}
