import { parseArgs } from 'node:util';
import { CLI_HOME, homeAt } from '../store/home.ts';
import { type StdioOptions, serveOverStdio } from './stdio/serve.ts';

/** The options of a plain start, which is how clients run us. It should not wait for the CLI to load. */
function plainStart(): (StdioOptions & { home?: string }) | undefined {
  try {
    return parseArgs({
      options: {
        home: { type: 'string' },
        root: { type: 'string', multiple: true },
        profile: { type: 'string' },
        'editor-port': { type: 'string' },
      },
    }).values;
  } catch {
    return undefined;
  }
}

/** `script` is the file that starts this program. */
export function main(script: string): void {
  const options = plainStart();
  if (options) serveOverStdio(homeAt(options.home || CLI_HOME), options);
  else void import('./cli/program.ts').then(({ runCli }) => runCli(script));
}
