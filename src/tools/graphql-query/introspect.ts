import { oneLine } from '../../contract/text.ts';
import type { HttpResult } from '../../net/http/message.ts';
import { suggestName } from '../../schema/nearest.ts';
import { readable } from '../shape/readable.ts';
import { replyRoom, showText } from '../shape/show.ts';
import { readRange, textOf } from '../shape/text.ts';
import { invalid, type ToolContext } from '../tool.ts';
import { decoded, present } from './present.ts';
import { type Endpoint, send } from './send.ts';
import { type FullType, type Index, writeOverview, writeType } from './summary.ts';

/*
 * The usual introspection query fetches megabytes from a large API. These two fetch what is shown,
 * and name each introspection field once, since graphql-java refuses a query that repeats one.
 */
const INDEX = '{ __schema { queryType { name } mutationType { name } types { kind name } } }';
const TYPE = `query ($name: String!) { __type(name: $name) {
  kind name description
  fields(includeDeprecated: true) {
    name description isDeprecated args { ...Input } type { ...Ref }
  }
  inputFields { ...Input }
  enumValues(includeDeprecated: true) { name description isDeprecated }
  interfaces { name }
  possibleTypes { name }
} }
fragment Input on __InputValue { name description defaultValue type { ...Ref } }
fragment Ref on __Type { ${'kind name ofType { '.repeat(7)}kind name${' }'.repeat(7)} }`;

const MAX_BYTES = 16 * 2 ** 20;
/** What people type for the whole of it. */
const OVERVIEW = /^(\*|true|all|overview)$/;

/** An overview of the endpoint's schema, or one of its types, in the schema language. */
export async function describeSchema(endpoint: Endpoint, wanted: string, context: ToolContext) {
  const room = replyRoom(context.config);
  const label = `schema ${oneLine(wanted, 80)}`;
  let last: HttpResult | undefined;

  async function ask<Data>(text: string, variables?: object): Promise<Data> {
    last = undefined;
    last = await send(endpoint, { kind: 'query', text }, variables, context);
    const json = await readRange(await decoded(last, context), 0, MAX_BYTES, context);
    return (JSON.parse(json.toString()) as { data: Data }).data;
  }
  const askIndex = async () => (await ask<{ __schema: Index }>(INDEX)).__schema;
  const askType = async (name: string) =>
    (await ask<{ __type: FullType | null }>(TYPE, { name })).__type;

  async function overview(): Promise<string> {
    const index = await askIndex();
    const roots: FullType[] = [];
    for (const root of [index.queryType, index.mutationType]) {
      const type = root && (await askType(root.name));
      if (type) roots.push(type);
    }
    return writeOverview(index, roots, room);
  }

  async function oneType(): Promise<string | string[]> {
    // A name is often copied from a field, as `[User!]!`.
    const type = await askType(wanted.replaceAll(/[[\]!]/g, ''));
    return type ? writeType(type) : (await askIndex()).types.map(({ name }) => oneLine(name));
  }

  let found: string | string[];
  try {
    found = await (OVERVIEW.test(wanted) ? overview() : oneType());
  } catch (error) {
    if (!last) throw error;
    // The answer was not what introspection gives, and says why better than we could.
    const note = 'The endpoint did not give its schema. Many have introspection switched off.';
    return present(last, { label, note }, context);
  }
  if (Array.isArray(found)) {
    const names = found.filter((name) => !name.startsWith('__'));
    throw invalid(`schema is not a type of this API. ${suggestName(wanted, names)}`);
  }
  const shown = await showText(textOf(found), { room }, context);
  const output = { status: last?.status, ...shown };
  return { output, content: [readable(output)], summary: label };
}
