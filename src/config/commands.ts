import type { Infer } from '../schema/infer.ts';
import type { Place, Problem } from '../schema/json-schema.ts';
import { suggestName } from '../schema/nearest.ts';
import { inputSchemaOf, placeInInput } from './input.ts';
import { formatSlot, parseSlots } from './slots.ts';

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
        description:
          'A JSON Schema for each slot, or one for them all. A slot is required, unless it has a ' +
          '`default` or `"optional": true`.',
      },
    },
  },
  default: {},
  description:
    'The programs that agents may run with `run_command`, by name: `{"log": {"program": "git", ' +
    '"args": ["log", "-n", "{{count}}"], "input": {"count": {"type": "integer"}}}}`.',
} as const;

export function problemsInCommands(commands: Infer<typeof COMMANDS>): Problem[] {
  return Object.entries(commands).flatMap(([name, command]) => {
    const at = ['commands', name];
    return problemsInCommand(command, at, command.input, [...at, 'input']);
  });
}

/** Where slots and `input` disagree, an argument would be dropped: a `--dry-run`, say. */
export function problemsInCommand(
  command: CommandTemplate,
  commandAt: Place,
  input: Readonly<Record<string, unknown>> | undefined,
  inputAt: Place,
): Problem[] {
  const problems: Problem[] = [];
  const report = (place: Place, message: string) => problems.push({ place, message });
  const { properties, required = [] } = inputSchemaOf(input);
  const inputs = Object.keys(properties);
  const slots = slotsIn(command, commandAt);

  for (const { place, ...slot } of slots) {
    if (slot.path) {
      report(place, `has ${formatSlot(slot)}, but a command takes whole values.`);
    } else if (!inputs.includes(slot.name)) {
      const hint = inputs.length > 0 ? suggestName(slot.name, inputs) : 'Add it there.';
      report(place, `has ${formatSlot(slot)}, which input lacks. ${hint}`);
    }
  }
  for (const name of inputs.filter((name) => !slots.some((slot) => slot.name === name))) {
    const place = [...inputAt, ...placeInInput(input, ['properties', name])];
    report(place, `would be ignored: args and stdin have no {{${name}}}.`);
  }
  if (!Array.isArray(required)) report([...inputAt, 'required'], 'must be a list of names.');
  return problems;
}

function slotsIn({ args = [], stdin = '' }: CommandTemplate, at: Place) {
  const within = (texts: string[], place: Place) =>
    texts
      .flatMap(parseSlots)
      .flatMap((part) => (typeof part === 'string' ? [] : { ...part, place }));
  const groups = args as (string | string[])[];
  return [
    ...groups.flatMap((group, index) => within([group].flat(), [...at, 'args', index])),
    ...within([stdin], [...at, 'stdin']),
  ];
}
