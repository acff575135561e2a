import { Command } from 'commander';
import { forEachChild, parse } from 'unbash';
import { vi } from 'vitest';
import { runCli } from '../../src/server/cli/program.ts';

/** The words of every simple command in a script, also of those in pipes and substitutions. */
export function commandsIn(script): string[][] {
  const commands = [];
  function visit(node) {
    if (node.type === 'Command' && node.name) {
      commands.push([node.name, ...node.args].map((word) => word.value));
    }
    forEachChild(node, visit);
  }
  const tree = parse(script);
  if (tree.errors?.length) throw new Error(tree.errors[0].message);
  visit(tree);
  return commands;
}

/** The commands of a transcript, each with the output shown for it. Indented lines continue one. */
export function exchangesIn(transcript) {
  const [before, ...exchanges] = transcript.split(/^\$ /m);
  if (before) throw new Error('A console block starts with "$ ".');
  return exchanges.map((exchange) => {
    const [, script, shown] = /^(.*?)\n(?! )(.*)$/s.exec(exchange);
    return { script, shown };
  });
}

/** The real command line, caught as it is about to read the process's own arguments. */
async function catchProgram(): Promise<Command> {
  const held = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue(undefined);
  await runCli('');
  const [program] = held.mock.contexts;
  held.mockRestore();
  return program as Command;
}

const PARSED = new Error('Stopped before the action.');
const program = (await catchProgram()).hook('preAction', () => Promise.reject(PARSED));
// Each subcommand shares this object, and the rejection has the message.
program.configureOutput().writeErr = () => {};

/** Rejects if `toolgate` would not take these arguments. It runs nothing. */
export async function parseOnly(args) {
  await program.parseAsync(args, { from: 'user' }).catch((error) => {
    if (error !== PARSED) throw error;
  });
}
