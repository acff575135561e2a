import type { Infer } from '../schema/infer.ts';

const variables = {
  type: 'object',
  propertyNames: { pattern: '^[^=\\x00]+$' },
  additionalProperties: { type: 'string' },
} as const;

const names = { type: 'array', items: { type: 'string' } } as const;

/** How to run one program. Only `args` and `stdin` take slots. */
export const COMMAND_TEMPLATE = {
  type: 'object',
  additionalProperties: false,
  required: ['program'],
  properties: {
    program: {
      type: 'string',
      minLength: 1,
      description: 'A name to find in the PATH, or a path. No shell is used.',
    },
    args: {
      type: 'array',
      items: { type: ['string', 'array'], items: { type: 'string' } },
      description:
        'Its arguments, with slots like `{{count}}` or `--author={{who}}`. One whose slot has no ' +
        'value is left out, and an array repeats it. An inner list, like `["-e", "{{pattern}}"]`, ' +
        'is left out or repeated as a whole.',
    },
    stdin: { type: 'string', description: 'Text for its standard input, which may have slots.' },
    cwd: {
      type: 'string',
      description: 'Where it runs: the first workspace folder, or this path from there.',
    },
    env: { ...variables, description: 'Variables to set, beside PATH, HOME and a few more.' },
    inheritEnv: {
      ...names,
      description: "Variables to pass on from the server's environment, such as `SSH_AUTH_SOCK`.",
    },
    secrets: {
      ...variables,
      description:
        'Variables to set from secrets, by name: `{"GH_TOKEN": "github"}`. Their values are ' +
        'masked in the output.',
    },
    allowLeadingDash: {
      ...names,
      description: 'Slots whose value may start an argument with `-`, and so be read as a flag.',
    },
    timeout: {
      type: 'number',
      exclusiveMinimum: 0,
      maximum: 600,
      description: 'Seconds until it is ended. Defaults to the `timeout` setting.',
    },
  },
} as const;

export type CommandTemplate = Infer<typeof COMMAND_TEMPLATE>;

export const COMMANDS = {
  type: 'object',
  additionalProperties: {
    ...COMMAND_TEMPLATE,
    properties: {
      description: { type: 'string', description: 'Tells agents what it does.' },
      ...COMMAND_TEMPLATE.properties,
      input: {
        type: 'object',
        additionalProperties: { type: 'object' },
        description:
          'A JSON Schema for each slot. A slot is required, unless it has a `default` or ' +
          '`"optional": true`.',
      },
    },
  },
  default: {},
  description:
    'The programs that agents may run with `run_command`, by name: `{"log": {"program": "git", ' +
    '"args": ["log", "-n", "{{count}}"], "input": {"count": {"type": "integer"}}}}`.',
} as const;
