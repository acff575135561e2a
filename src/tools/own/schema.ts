import { COMMAND_TEMPLATE } from '../../config/commands.ts';
import type { Infer } from '../../schema/infer.ts';
import { WORKFLOW_FIELDS } from '../workflow/schema.ts';

/** The templates that are the arguments of a built-in tool. */
export const BASES = { http: 'http_request', graphql: 'graphql_query', sql: 'sql_query' } as const;

export const KINDS = ['http', 'graphql', 'sql', 'command', 'workflow'] as const;

const argumentsOf = (tool: string) =>
  ({ type: 'object', description: `The arguments of ${tool}, with slots like {{name}}.` }) as const;

export const DEFINITION = {
  type: 'object',
  additionalProperties: false,
  required: ['description'],
  properties: {
    description: { type: 'string', description: 'Tells agents what it does, and when to use it.' },
    title: { type: 'string', description: 'Its name for people.' },
    input: {
      type: 'object',
      description:
        'A JSON Schema for each argument, or one for them all. An argument is required, unless ' +
        'it has a `default` or `optional: true`.',
    },
    http: argumentsOf(BASES.http),
    graphql: argumentsOf(BASES.graphql),
    sql: argumentsOf(BASES.sql),
    command: { ...COMMAND_TEMPLATE, description: 'A program to run, with slots in its args.' },
    workflow: {
      type: 'object',
      additionalProperties: false,
      required: ['steps'],
      description: 'A chain of tool calls.',
      properties: WORKFLOW_FIELDS,
    },
  },
} as const;

export type Definition = Infer<typeof DEFINITION>;
