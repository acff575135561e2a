import type { Command } from 'commander';
import type { Launch } from './launch.ts';

const load = () => import('./servers.ts');
const loadPins = () => import('./server-pins.ts');

export function defineServers(program: Command, launch: () => Launch): void {
  const servers = program
    .command('servers')
    .description('list the hosted servers, with their state and tools')
    .option('--json', 'print JSON')
    .action(async () => (await load()).listServers(launch(), wantsJson()));
  const wantsJson = () => servers.opts().json === true;
  const about = (name: string, what: string) =>
    servers.command(name).description(what).argument('<key>');

  about('log', 'print what a server has written to stderr, and what became of it').action(
    async (key: string) => (await load()).showLog(launch(), key),
  );
  about('restart', 'stop every copy of a server, then start it to read its tools').action(
    async (key: string) => (await load()).restart(launch(), key),
  );
  about('review', 'show the tools that are held back, beside what was accepted')
    .argument('[tools...]')
    .action(async (key: string, tools: string[]) =>
      (await loadPins()).review(launch(), key, tools, wantsJson()),
    );
  for (const verdict of ['accept', 'block'] as const) {
    about(verdict, `show the tools that are held back, and ${verdict} those exact definitions`)
      .argument('[tools...]')
      .option('--sha256 <hash>', `${verdict} with no question, if the review has this hash`)
      .action(async (key: string, tools: string[], { sha256 }: { sha256?: string }) =>
        (await loadPins()).decide(launch(), key, tools, verdict, sha256),
      );
  }
}
