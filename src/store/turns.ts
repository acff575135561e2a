import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { beatsIn } from './beats.ts';

/*
 * A claimant leaves a note and then looks for others. Of two that overlap at least one sees the
 * other, and steps back. So no lock is ever taken over, which two processes could do at once:
 * the note of one that died just stops counting.
 */

const PACE = { beatMs: 2000, lapseMs: 15_000 };
const RETRY_MS = 50;

/** Runs `work` while no other process, and no other caller here, has a turn in `directory`. */
export async function inTurn<T>(directory: string, work: () => Promise<T>): Promise<T> {
  const claims = beatsIn<{ id: string }>(directory, PACE);
  const id = randomUUID();
  const hold = claims.keep(id);

  for (;;) {
    claims.put(id, { id });
    if (claims.list().every((other) => other.id === id)) break;
    hold();
    await sleep(RETRY_MS * (0.5 + Math.random()));
  }
  hold({ id });
  try {
    return await work();
  } finally {
    hold();
  }
}
