import { inputSchemaOf } from '../../config/input.ts';
import type { Config } from '../../config/schema.ts';
import { lazy } from '../../contract/lazy.ts';
import type { ToolListing } from '../../contract/messages.ts';
import { ACTS_ON_THE_WORLD, defineTool, type ToolContext } from '../tool.ts';
import { COMMAND_OUTPUT, discloseTemplate, runTemplate } from './template.ts';

const loadChoice = lazy(() => import('./choice.ts'));

export const runCommand = defineTool({
  name: 'run_command',
  title: 'Run a command',
  description:
    'Run one of the commands that the user has listed. There is no shell: give values with no ' +
    'quoting. Any exit code comes back as a result, with stdout in body. Long output gives its ' +
    'start, its end and a handle for read_result.',
  annotations: ACTS_ON_THE_WORLD,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['command'],
    properties: {
      command: { type: 'string' },
      arguments: { type: 'object', description: "The command's values, by name." },
    },
  },
  outputSchema: COMMAND_OUTPUT,
  listAs: withCommands,
  plan({ command: name, arguments: given = {} }) {
    const chosen = async ({ config }: ToolContext) => {
      const { command, values } = (await loadChoice()).choose(config.commands, name, given);
      return [command, values] as const;
    };
    return {
      timeout: ({ commands }) => commands[name]?.timeout,
      disclose: async (context) => discloseTemplate(...(await chosen(context)), context),
      run: async (context) => runTemplate(...(await chosen(context)), context),
    };
  },
});

/** Lists each command with its arguments, and the tool not at all while there are none. */
function withCommands(listing: ToolListing, { commands }: Config): ToolListing | undefined {
  const lines = Object.entries(commands).map(([name, { description, program, input }]) => {
    const { properties, required = [], definitions, $defs = definitions } = inputSchemaOf(input);
    const slots = Object.entries(properties).map(
      ([slot, schema]) =>
        `\n  ${slot}${required.includes(slot) ? '' : ' (optional)'}: ${JSON.stringify(schema)}`,
    );
    if ($defs) slots.push(`\n  Each $ref is to one of: ${JSON.stringify($defs)}`);
    return `\n- ${name}: ${description ?? `Runs ${program}.`}${slots.join('')}`;
  });
  if (lines.length === 0) return undefined;
  const command = { type: 'string', enum: Object.keys(commands) } as const;
  return {
    ...listing,
    description: `${listing.description} The commands and their arguments:${lines.join('')}`,
    inputSchema: {
      ...listing.inputSchema,
      properties: { ...listing.inputSchema.properties, command },
    },
  };
}
