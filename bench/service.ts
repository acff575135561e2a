import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { type Launch, startProcess } from './session.ts';

/** The benchmark has a network of its own, so no other program has this port. */
export const PORT = '37373';
const START_MS = 60_000;
const RETRY_MS = 10;

/** Starts a server on `PORT`, and tries `connect` until it succeeds. */
export async function startService<T>(launch: Launch, connect: (pool: Pool) => Promise<T>) {
  const started = performance.now();
  const { child, close: stop } = startProcess(launch);
  child.stdout.resume();
  const pool = new Pool(`http://127.0.0.1:${PORT}`);
  const close = () => pool.destroy().then(stop);
  for (;;) {
    try {
      return { connected: await connect(pool), pid: child.pid, close };
    } catch (error) {
      if (performance.now() - started > START_MS || child.exitCode !== null) {
        await close();
        throw error;
      }
      await sleep(RETRY_MS);
    }
  }
}
