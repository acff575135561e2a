import { homedir } from 'node:os';
import spawn from 'cross-spawn';
import { codeOf, messageOf } from '../../contract/failure.ts';

export const MAX_VALUE_BYTES = 64 * 1024;

export interface Run {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  input?: string;
  seconds: number;
  maxBytes: number;
}

/** A `fault` completes a sentence about the program, and holds nothing that the program wrote. */
export type Ran = { output: string } | { fault: string; timedOut?: true };

const HAS_GROUPS = process.platform !== 'win32';

/** Runs a program that prints a secret. It ends, with all that it started, no later than we do. */
export function runProgram({ program, args, env, input, seconds, maxBytes }: Run): Promise<Ran> {
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      env,
      // Never the workspace, where an agent could plant a program or its settings.
      cwd: homedir(),
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    const chunks: Buffer[] = [];
    let size = 0;

    function kill(): void {
      try {
        if (HAS_GROUPS && child.pid) process.kill(-child.pid, 'SIGKILL');
        else child.kill();
      } catch {
        // It has just ended by itself.
      }
    }
    function settle(ran: Ran): void {
      clearTimeout(timer);
      process.off('exit', kill);
      child.stdout?.destroy();
      resolve(ran);
    }
    function stop(ran: Ran): void {
      kill();
      settle(ran);
    }

    const timer = setTimeout(
      () => stop({ fault: `gave no answer in ${seconds} s`, timedOut: true }),
      seconds * 1000,
    );
    process.on('exit', kill);
    child.stdin?.on('error', () => {}).end(input);
    child.stdout?.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) stop({ fault: `printed more than ${maxBytes / 1024} KB` });
    });
    child.on('error', (error) =>
      settle({ fault: `could not be started (${codeOf(error) ?? messageOf(error)})` }),
    );
    child.on('close', (status, signal) => {
      if (status === 0) settle({ output: Buffer.concat(chunks).toString() });
      else settle({ fault: `ended with ${signal ?? `status ${status}`}` });
    });
  });
}

/** The line break after a printed or typed value is not part of it. */
export function withoutFinalNewline(text: string): string {
  return text.replace(/\r?\n$/, '');
}
