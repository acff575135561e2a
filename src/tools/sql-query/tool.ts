import { ENGINES, type Engine, engineOf } from '../../config/database-url.ts';
import type { Databases } from '../../config/databases.ts';
import { lazy } from '../../contract/lazy.ts';
import { oneLine } from '../../contract/text.ts';
import { redactLine } from '../../policy/redact.ts';
import { defineTool, invalid, type ListAs, timeoutArgument } from '../tool.ts';
import { toParams } from './params.ts';

const loadQuery = lazy(() => import('./query.ts'));

const PLACEHOLDERS: Record<Engine, string> = { sqlite: '?', postgres: '$1, $2', mysql: '?' };

const listAs: ListAs = (listing, { databases }) => {
  const entries = Object.entries(databases);
  if (entries.length === 0) return undefined;
  const writes = entries.some(([, { allowWrites }]) => allowWrites);
  const { database, write, ...others } = listing.inputSchema.properties;
  const properties = {
    database: { ...database, enum: Object.keys(databases) },
    ...others,
    ...(writes && { write }),
  };
  return {
    ...listing,
    description: [`${listing.description} Databases:`, ...entries.map(describe)].join('\n'),
    annotations: {
      ...listing.annotations,
      readOnlyHint: !writes,
      destructiveHint: writes,
      idempotentHint: !writes,
    },
    inputSchema: { ...listing.inputSchema, properties },
  };
};

function describe([name, { url, allowWrites, maxRows, description }]: [string, Databases[string]]) {
  const engine = engineOf(url) ?? 'sqlite';
  const facts = [
    ENGINES[engine],
    `placeholders ${PLACEHOLDERS[engine]}`,
    allowWrites ? 'writable' : 'read-only',
    `up to ${maxRows} rows`,
  ];
  return `- ${name} (${facts.join('; ')})${description ? `: ${oneLine(description)}` : ''}`;
}

export const sqlQuery = defineTool({
  name: 'sql_query',
  title: 'SQL query',
  description:
    'Run one SQL statement, or leave sql out to list the tables and their columns. Values are ' +
    'exact: big integers, decimals and times come as strings, and binary as {"hex": "00ff"}.',
  annotations: {
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: false,
    openWorldHint: false,
  },
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['database'],
    properties: {
      database: { type: 'string' },
      sql: { type: 'string', maxLength: 1_000_000, description: 'One statement.' },
      params: {
        type: 'array',
        items: { description: 'Any JSON value.' },
        maxItems: 10_000,
        description: 'Values for the placeholders, in order. Give a big integer as a string.',
      },
      write: {
        type: 'boolean',
        description: 'Must be true for a statement that changes anything. It is committed at once.',
      },
      timeout: timeoutArgument('30'),
    },
  },
  outputSchema: {
    type: 'object',
    required: ['columns', 'rows', 'row_count', 'truncated'],
    properties: {
      columns: { type: 'array', items: { type: 'string' } },
      rows: { type: 'array', items: { type: 'array', items: {} } },
      row_count: { type: 'integer', description: 'Rows fetched, with those behind handle.' },
      truncated: { type: 'boolean' },
      changes: { type: 'integer' },
      handle: { type: 'string' },
      next_offset: { type: 'integer' },
      note: { type: 'string' },
    },
  },
  places: { sql: { instead: 'params' } },
  listAs,
  plan({ database, sql: typed, params = [], write = false, timeout }) {
    const sql = typed?.trim() ? typed : undefined;
    if (!sql && params.length > 0) throw invalid('params needs sql.');
    // Engines written in C take it for the end of the text, and would run only what came before.
    if (sql?.includes('\0')) throw invalid('sql must not hold a NUL character.');
    const request = { database, sql, params: toParams(params), write: write && !!sql, timeout };
    return {
      subject: oneLine(`${database}: ${sql ? redactLine(sql) : 'list the tables'}`),
      safe: !request.write,
      timeout,
      run: async (context) => (await loadQuery()).query(request, context),
    };
  },
});
