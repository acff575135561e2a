import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

export interface CodeServer {
  url: string;
  stop(): Promise<void>;
}

export interface CodeServerOptions {
  /** Where code-server is installed: the directory that holds `bin/code-server`. */
  prefix: string;
  /** Stands in for HOME. The editor keeps all its state under it. */
  scratch: string;
  extensions: string[];
  /** If not, every workspace is trusted. */
  asksForTrust?: boolean;
}

export function userSettingsPath(scratch: string): string {
  return join(scratch, 'data', 'User', 'settings.json');
}

export async function startCodeServer(options: CodeServerOptions): Promise<CodeServer> {
  const { prefix, scratch, extensions } = options;
  const program = join(prefix, 'bin', 'code-server');
  const env = {
    HOME: scratch,
    // With no bus here, the editor cannot reach the keychain of whoever runs the tests.
    XDG_RUNTIME_DIR: scratch,
    EXTENSIONS_GALLERY: '{}',
    PATH: [join(prefix, 'bin'), '/usr/bin', '/bin'].join(delimiter),
  };
  const directories = [
    ['--user-data-dir', join(scratch, 'data')],
    ['--extensions-dir', join(scratch, 'extensions')],
  ].flat();

  const installs = extensions.flatMap((vsix) => ['--install-extension', vsix]);
  await promisify(execFile)(program, [...directories, ...installs], { env });

  const flags = ['--disable-telemetry', '--disable-update-check'];
  if (!options.asksForTrust) flags.push('--disable-workspace-trust');
  const address = ['--auth', 'none', '--bind-addr', '127.0.0.1:0'];
  // The wrapper script passes no signal on, so the editor gets a process group to be ended by.
  const child = spawn(program, [...directories, ...address, ...flags], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');

  const url = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      const listening = /listening on (http:\S+)/.exec(line)?.[1];
      if (listening) resolve(listening);
    });
    exited.then(([code]) => reject(new Error(`code-server exited with ${code}`)), reject);
  });

  return {
    url,
    async stop() {
      process.kill(-(child.pid as number), 'SIGKILL');
      await exited;
    },
  };
}
