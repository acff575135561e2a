import type { CommandTemplate } from '../../config/commands.ts';
import { lazy } from '../../contract/lazy.ts';
import type { Infer } from '../../schema/infer.ts';
import { SHOWN_FIELDS } from '../shape/schema.ts';
import type { ToolContext, ToolResult } from '../tool.ts';
import type { Values } from './arguments.ts';

const loadRun = lazy(() => import('./run.ts'));

export const COMMAND_OUTPUT = {
  type: 'object',
  required: ['body', 'truncated'],
  properties: {
    exit_code: { type: 'integer', description: 'Absent if it did not end by itself.' },
    signal: { type: 'string' },
    timed_out: { type: 'boolean' },
    cut: { type: 'string', description: 'Why it was ended early.' },
    ...SHOWN_FIELDS,
    body: { type: 'string', description: 'Standard output.' },
    tail: { type: 'string', description: 'The end of a long body.' },
    stderr: { type: 'string' },
    stderr_handle: {
      type: 'string',
      description: 'Has all of stderr, if only its ends are shown.',
    },
  },
} as const;

export type CommandOutput = Infer<typeof COMMAND_OUTPUT>;

/** Runs a command with values that passed its schema. Its `timeout` is for the caller's plan. */
export async function runTemplate(
  template: CommandTemplate,
  values: Values,
  context: ToolContext,
): Promise<ToolResult<CommandOutput>> {
  return (await loadRun()).run(template, values, context);
}

export async function discloseTemplate(
  template: CommandTemplate,
  values: Values,
  context: ToolContext,
) {
  return (await loadRun()).disclose(template, values, context);
}
