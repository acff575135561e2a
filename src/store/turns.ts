import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from './home.ts';
import { notesIn } from './notes.ts';

/*
 * A claimant leaves a note and then looks for others. Of two that overlap at least one sees the
 * other, and steps back. So no lock is ever taken over, which two processes could do at once:
 * the note of one that died just stops counting.
 */

const BEAT_MS = 2000;
/** A process id alone proves little: after a crash, another program may come to have it. */
const LAPSE_MS = 15_000;
const RETRY_MS = 50;

/** Runs `work` while no other process, and no other caller here, has a turn in `directory`. */
export async function inTurn<T>(directory: string, work: () => Promise<T>): Promise<T> {
  const claims = notesIn<{ id: string; pid: number; beat: number }>(
    directory,
    ({ pid, beat }) => Math.abs(Date.now() - beat) < LAPSE_MS && isAlive(pid),
  );
  const id = randomUUID();
  const claim = () => claims.put(id, { id, pid: process.pid, beat: Date.now() });

  for (claim(); claims.list().some((other) => other.id !== id); claim()) {
    claims.remove(id);
    await sleep(RETRY_MS * (0.5 + Math.random()));
  }
  const timer = setInterval(() => {
    try {
      claim();
    } catch {
      // The next beat tries again.
    }
  }, BEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(timer);
    claims.remove(id);
  }
}
