import { homedir } from 'node:os';
import { messageOf } from '../../contract/failure.ts';
import { type ProcessTree, startTree } from '../process/tree.ts';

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

/** Runs a program that prints a secret. It ends, with all that it started, no later than we do. */
export function runProgram({ program, args, env, ...terms }: Run): Promise<Ran> {
  // Never the workspace, where an agent could plant a program or its settings.
  return startTree({ program, args, env, cwd: homedir(), stderr: 'ignore' }).then(
    (tree) => answerOf(tree, terms),
    (error: unknown) => ({ fault: messageOf(error) }),
  );
}

function answerOf(
  { child, closed, kill, release }: ProcessTree,
  { input, seconds, maxBytes }: Pick<Run, 'input' | 'seconds' | 'maxBytes'>,
): Promise<Ran> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;

    function settle(ran: Ran): void {
      clearTimeout(timer);
      release();
      child.stdout.destroy();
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
    child.stdin.end(input);
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) stop({ fault: `printed more than ${maxBytes / 1024} KB` });
    });
    void closed.then(({ code, signal }) => {
      if (code === 0) settle({ output: Buffer.concat(chunks).toString() });
      else settle({ fault: `ended with ${signal ?? `status ${code}`}` });
    });
  });
}

/** The line break after a printed or typed value is not part of it. */
export function withoutFinalNewline(text: string): string {
  return text.replace(/\r?\n$/, '');
}
