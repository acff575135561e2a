import { setTimeout as sleep } from 'node:timers/promises';

/** Tries until `attempt` gives true. The benchmark uses the harness too, where vitest cannot wait. */
export async function until(attempt: () => Promise<boolean>, { timeout }: { timeout: number }) {
  const deadline = Date.now() + timeout;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      if (await attempt()) return;
    } catch (error) {
      cause = error;
    }
    await sleep(50);
  }
  throw new Error(`Still not so after ${timeout} ms: ${String(attempt)}`, { cause });
}
