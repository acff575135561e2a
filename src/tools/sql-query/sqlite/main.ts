import { Worker } from 'node:worker_threads';
import { type FailureCode, toFailure } from '../../../contract/failure.ts';
import type { Job } from '../session.ts';
import type { Table } from '../table.ts';
import { runStatement } from './statement.ts';

/*
 * SQLite, as a program of its own. The library cannot interrupt a statement, and a thread that is
 * in native code cannot be ended. A process can, and the system then frees its locks.
 */

export interface Question {
  path: string;
  job: Job;
}

export type Answer =
  { table: Table } | { code: FailureCode; message: string; details: Record<string, unknown> };

// Stdin ends when the server does, however it dies. The main thread may be too busy to notice.
new Worker(
  `try { process.getBuiltinModule('fs').readSync(0, Buffer.alloc(1)); }
  finally { process.kill(process.pid, 'SIGKILL'); }`,
  { eval: true, execArgv: [] },
);

function answer({ path, job }: Question): Answer {
  try {
    return { table: runStatement(path, job) };
  } catch (error) {
    const { code, message, details } = toFailure(error);
    return { code, message, details };
  }
}

process.on('message', (question: Question) => process.send?.(answer(question)));
