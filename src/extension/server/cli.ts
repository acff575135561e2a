import { type ChildProcess, execFile } from 'node:child_process';
import type { Home } from '../../store/home.ts';

/**
 * Runs a command of the server program. `fault` says why it failed, if it did. A function as
 * `input` is handed the running process, with its input left open.
 */
export type Cli = (
  args: string[],
  input?: string | ((child: ChildProcess) => void),
) => Promise<{ stdout: string; fault?: string }>;

export function cliOf(home: Home, script: string): Cli {
  return (args, input = '') =>
    new Promise((resolve) => {
      const child = execFile(
        process.execPath,
        [script, '--home', home.root, ...args],
        {
          env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
          windowsHide: true,
          maxBuffer: 2 ** 26,
        },
        (error, stdout, stderr) => {
          const fault = error
            ? stderr.replace(/^[A-Z_]+: /, '').trim() || error.message
            : undefined;
          resolve({ stdout: stdout.trim(), fault });
        },
      );
      child.stdin?.on('error', () => {});
      if (typeof input === 'string') child.stdin?.end(input);
      else input(child);
    });
}
