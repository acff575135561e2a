import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import type { Tool } from '../../src/tools/tool.ts';
import { fieldTable, membersOf, prose } from './schema-table.ts';

const INTRODUCTION = `<!-- Generated from the schemas in src/tools by \`npm run generate\`. -->

# Tools

The built-in tools, as agents are told of them. A schema is kept short, since a model reads it in every
conversation. Each tool's guide has examples, limits and the further fields of its result.

\`sql_query\` is listed once the settings name a database, \`run_command\` once they name a command, and
the \`secret\` argument once a [secret](secrets.md) has an origin.`;

const GUIDES: Record<string, string> = {
  http_request: 'network.md#http_request',
  read_result: 'results.md#reading-on',
  tcp_connect: 'network.md#tcp_connect',
  read_local_file: 'files.md#read_local_file',
  count_words: 'files.md#count_words',
  json_parse: 'files.md#json_parse',
  get_current_time: 'files.md#get_current_time',
  sql_query: 'sql.md',
  workflow: 'workflows.md',
  graphql_query: 'network.md#graphql_query',
  run_command: 'commands.md',
};

export function toolsPage(): string {
  return `${[INTRODUCTION, ...BUILT_IN_TOOLS.flatMap(section)].join('\n\n')}\n`;
}

function section({ name, description, annotations, inputSchema, outputSchema }: Tool): string[] {
  const guide = GUIDES[name];
  if (!guide) throw new Error(`Name the page that describes ${name} in ${import.meta.filename}.`);
  const results = membersOf(outputSchema ?? {}).map((field) => `\`${field.name}\``);
  return [
    `## ${name}`,
    `${prose(description)}${annotations?.readOnlyHint ? ' Read-only.' : ''} [Guide](${guide}).`,
    fieldTable('Argument', membersOf(inputSchema)),
    `Result: ${results.join(', ')}.`,
  ];
}
