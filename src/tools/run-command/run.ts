import type { CommandTemplate } from '../../config/commands.ts';
import { timedOut } from '../../contract/abort.ts';
import { codeOf, Failure, messageOf } from '../../contract/failure.ts';
import { collect } from '../../net/http/collect.ts';
import { maskInto } from '../../net/http/echoes.ts';
import { createMasker } from '../../policy/mask.ts';
import { patternsFor } from '../../policy/spellings.ts';
import { type Environment, minimalEnvironment } from '../../store/process/environment.ts';
import { locateProgram, resolveFolder } from '../../store/process/locate.ts';
import { startTree } from '../../store/process/tree.ts';
import { type Disclosure, invalid, type ToolContext } from '../tool.ts';
import { fillArguments, fillInput, type Values } from './arguments.ts';
import { present } from './present.ts';
import { watch } from './watch.ts';

/** Nobody is at a terminal, and a model pays for every escape code. */
const UNATTENDED = { NO_COLOR: '1', TERM: 'dumb' };

/** All that is to be started, but for its secrets. Whatever can be refused is, here. */
function resolveCommand(template: CommandTemplate, values: Values, context: ToolContext) {
  const cwd = resolveFolder(context.roots[0] ?? process.cwd(), template.cwd);
  const environment = (secrets?: Environment) =>
    minimalEnvironment(context.env, {
      inherit: template.inheritEnv,
      added: { ...UNATTENDED, ...template.env, ...secrets },
    });
  let path: string;
  try {
    path = locateProgram({ program: template.program, cwd, env: environment() });
  } catch (error) {
    throw whyUnstarted(template.program, error);
  }
  const args = fillArguments(template, values, { platform: process.platform, path });
  return { path, args, cwd, environment, input: fillInput(template, values) };
}

export function disclose(
  template: CommandTemplate,
  values: Values,
  context: ToolContext,
): Disclosure {
  const { args, cwd, input } = resolveCommand(template, values, context);
  const words = [template.program, ...args].map((word) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word),
  );
  const command = words.join(' ');
  return {
    subject: `run ${command}`,
    arguments: { command, in: cwd, ...(input && { stdin: input }) },
  };
}

export async function run(template: CommandTemplate, values: Values, context: ToolContext) {
  const { signal, config } = context;
  // First, so that a secret's store does not ask the user to unlock it for nothing.
  const { path, args, cwd, environment, input } = resolveCommand(template, values, context);
  const secrets: Environment = {};
  for (const [variable, name] of Object.entries(template.secrets ?? {})) {
    secrets[variable] = await context.secret(name);
  }
  const patterns = Object.values(secrets).flatMap((value) => patternsFor(value));
  const mask = patterns.length > 0 ? createMasker(patterns) : undefined;
  const results = await context.results();
  const limit = Math.floor(config.results.maxMegabytes * 2 ** 20);
  const collector = () => maskInto(collect(limit, results), () => mask);

  signal.throwIfAborted();
  const env = environment(secrets);
  const tree = await startTree({ program: path, args, cwd, env }).catch((error: unknown) => {
    throw whyUnstarted(template.program, error);
  });
  tree.child.stdin.end(input);
  const ended = await watch(tree, collector, context);
  if (!timedOut(signal)) signal.throwIfAborted();
  return present(template.program, ended, context);
}

function whyUnstarted(program: string, error: unknown): Failure {
  if (/^(E2BIG|ENAMETOOLONG)$/.test(codeOf((error as Error).cause) ?? '')) {
    return invalid('The values are longer than this system allows in a command line.');
  }
  const next = /\s/.test(program)
    ? 'If that is a command line, the user can move its arguments to args.'
    : "The user can correct the command's program, cwd or env.PATH.";
  return new Failure('CONFIG', `"${program}" ${messageOf(error)}. ${next}`);
}
