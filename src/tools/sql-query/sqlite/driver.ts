import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Location } from '../../../config/database-url.ts';
import { Failure } from '../../../contract/failure.ts';
import { oneLine } from '../../../contract/text.ts';
import { expandTilde } from '../../../store/home.ts';
import type { Driver, Job, Session } from '../session.ts';
import { PROGRAM } from './entry.ts';
import type { Answer, Question } from './main.ts';

export const driver: Driver<Location & { engine: 'sqlite' }> = {
  schemaSql: `
    SELECT name, type, sql AS definition FROM sqlite_schema
    WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*'
    ORDER BY tbl_name, type <> 'table', name`,
  open: async ({ path }) => startProcess(expandTilde(path)),
};

/** The process opens the file anew for each job, so between jobs it holds no state and no lock. */
function startProcess(path: string): Session {
  const child = spawn(process.execPath, PROGRAM, {
    env: { ...process.env, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
    serialization: 'advanced',
    windowsHide: true,
  });
  const stderr = text(child.stderr as Readable).catch(() => '');
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('exit', (status, signal) => {
      resolve(
        stderr.then((said) => /^\w*Error: .*/m.exec(said)?.[0] ?? signal ?? `status ${status}`),
      );
    });
  });
  let current: Job | undefined;
  const close = () => void child.kill('SIGKILL');

  return {
    async begin(job) {
      current = job;
      if (!child.connected) throw crashed(await ended);
    },
    async run(job) {
      child.send({ path, job } satisfies Question, () => {});
      const answer = await Promise.race([
        once(child, 'message').then(([message]) => message as Answer),
        ended,
      ]);
      if (typeof answer === 'string') throw crashed(answer);
      if ('table' in answer) return answer;
      throw new Failure(answer.code, answer.message, answer.details);
    },
    async reset() {},
    async stop() {
      close();
      await ended;
      if (current?.write) await rollBack(path, current);
    },
    close,
  };
}

/** A write that was ended leaves its journal. Only a connection that may write can play it back. */
async function rollBack(path: string, job: Job): Promise<void> {
  const session = startProcess(path);
  const look = { ...job, sql: 'PRAGMA schema_version', params: [] };
  await session.run(look).finally(() => session.close());
}

function crashed(why: string): Failure {
  const where = `${process.platform} ${process.arch}`;
  return new Failure('FAILED', `SQLite's process ended (on ${where}): ${oneLine(why, 300)}.`);
}
