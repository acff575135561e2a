import { type Command, InvalidArgumentError } from 'commander';
import { SERVE_PORT } from '../../config/serve.ts';
import type { Launch } from './launch.ts';

/** Adds `serve` and `token`. */
export function defineServiceCommands(program: Command, launch: () => Launch): void {
  program
    .command('serve')
    .description('serve MCP to any number of clients, over Streamable HTTP and WebSocket')
    .option('--port <number>', 'with 0, any free one', parsePort, SERVE_PORT)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--no-auth', 'need no token; only on loopback')
    .option('--wait-for-settings', 'if they are broken at the start, wait and do not exit')
    .action(async (flags: { port: number; host: string; auth: boolean }) => {
      const { serveOverHttp } = await import('../http/serve.ts');
      await serveOverHttp({ ...launch(), ...flags });
    });

  const tokens = () => import('./token.ts');
  const token = program.command('token').description('manage the bearer tokens of serve');
  token
    .command('create')
    .description('make a token, and print it once; with --profile, its holder gets only that')
    .argument('<name>', 'names its holder in the audit')
    .action(async (name: string) => (await tokens()).create(launch(), name));
  token
    .command('list')
    .description('list the tokens, without their values')
    .action(async () => (await tokens()).list(launch().home));
  token
    .command('revoke')
    .description('delete a token, and cut off the clients that use it')
    .argument('<name>')
    .action(async (name: string) => (await tokens()).revoke(launch().home, name));
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 0 to 65535.');
}
