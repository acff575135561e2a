import type { DocumentNode, GraphQLError, OperationDefinitionNode } from 'graphql';
import { parse } from 'graphql/language/parser.js';
import { separateOperations } from 'graphql/utilities/separateOperations.js';
import { oneLine } from '../../contract/text.ts';
import { suggestName } from '../../schema/nearest.ts';
import { invalid } from '../tool.ts';

export interface Operation {
  kind: 'query' | 'mutation';
  name?: string;
  /** The document with no other operation in it. Lines and columns are as they were. */
  text: string;
}

/** Parsing blocks other calls. Both are far above what servers take. */
const MAX_CHARACTERS = 1_000_000;
const MAX_TOKENS = 100_000;

/** The operation that a server would run. Throws INVALID_ARGUMENTS unless exactly one is meant. */
export function operationIn(query: string, wanted?: string): Operation {
  const document = parseDocument(query);
  const operations = document.definitions.filter((node) => 'operation' in node);
  const chosen = choose(operations, wanted);
  const kind: string = chosen.operation;
  if (kind !== 'query' && kind !== 'mutation') {
    throw invalid(
      'Subscriptions are not supported, as a call has one answer. Repeat a query instead.',
    );
  }
  const name = chosen.name?.value;
  return { kind, name, text: operations.length > 1 ? alone(query, document, name) : query };
}

function parseDocument(query: string): DocumentNode {
  if (query.length > MAX_CHARACTERS) {
    throw invalid('query is over a million characters. Put long values in variables.');
  }
  try {
    return parse(query, { maxTokens: MAX_TOKENS });
  } catch (error) {
    if (error instanceof RangeError) throw invalid('query is nested too deeply.');
    const { message, locations: [at] = [] } = error as GraphQLError;
    const place = at ? ` at line ${at.line}, column ${at.column}` : '';
    throw invalid(`query is not GraphQL${place}: ${oneLine(message.replace('Syntax Error:', ''))}`);
  }
}

function choose(operations: OperationDefinitionNode[], wanted?: string): OperationDefinitionNode {
  const names = operations.flatMap(({ name }) => name?.value ?? []);
  const [first, second] = operations;
  if (!first) throw invalid('query has no operation, such as "{ viewer { name } }".');
  // Servers that let this pass differ in which one they run.
  if (second && new Set(names).size < operations.length) {
    throw invalid('query has several operations, so each needs a name of its own.');
  }
  if (!wanted) {
    if (!second) return first;
    const choices = oneLine(names.join(', '));
    throw invalid(`operation_name is required, as query has several operations: ${choices}.`);
  }
  const named = operations.find(({ name }) => name?.value === wanted);
  if (named) return named;
  throw invalid(`operation_name is not an operation in query. ${suggestName(wanted, names)}`);
}

/** Blanks what the operation does not use, so that a server which ignores its name cannot err. */
function alone(query: string, document: DocumentNode, name = ''): string {
  const definitions = document.definitions.filter(
    (node) => !('operation' in node) || node.name?.value === name,
  );
  const needed = separateOperations({ ...document, definitions })[name]?.definitions ?? [];
  let text = '';
  for (const { start, end } of needed.flatMap(({ loc }) => loc ?? [])) {
    text += query.slice(text.length, start).replaceAll(/[^\r\n]/g, ' ') + query.slice(start, end);
  }
  return text;
}
