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

/** Rejects if the real command line would not take these arguments. It runs nothing. */
export async function parseOnly(args) {
  const held = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue(undefined);
  await runCli('');
  const program: any = held.mock.contexts[0];
  held.mockRestore();

  const parsed = new Error('parsed');
  program.hook('preAction', () => Promise.reject(parsed));
  await program.parseAsync(args, { from: 'user' }).catch((error) => {
    if (error !== parsed) throw error;
  });
}
