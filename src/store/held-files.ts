import { rmSync, type Stats, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Options } from 'write-file-atomic';
import { codeOf } from '../contract/failure.ts';

/*
 * Windows refuses to rename over a file while anyone has it open: a server that is reading it, an
 * indexer or an antivirus. They let go within moments. And under Node 20, a file that is deleted
 * while open stays in its folder, where any use of it fails, until it is closed.
 */

const PAUSES_MS = [5, 10, 20, 50, 100, 200, 400, 800];

function isHeld(error: unknown, platform = process.platform): boolean {
  return platform === 'win32' && /^(EPERM|EACCES|EBUSY)$/.test(codeOf(error) ?? '');
}

/** How long to wait after `error` before the next attempt. Undefined if there is to be none. */
function pauseAfter(error: unknown, attempt: number, platform: NodeJS.Platform) {
  return isHeld(error, platform) ? PAUSES_MS[attempt] : undefined;
}

/** Repeats `work` while it fails on a file that is held. */
export async function whenFree<T>(work: () => Promise<T>, platform = process.platform): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      const pause = pauseAfter(error, attempt, platform);
      if (pause === undefined) throw error;
      await sleep(pause);
    }
  }
}

export function whenFreeSync(work: () => void, platform = process.platform): void {
  for (let attempt = 0; ; attempt++) {
    try {
      return work();
    } catch (error) {
      const pause = pauseAfter(error, attempt, platform);
      if (pause === undefined) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
}

/** Undefined if `work` meets a file that is held. */
export function unlessHeld<T>(work: () => T, platform = process.platform): T | undefined {
  try {
    return work();
  } catch (error) {
    if (isHeld(error, platform)) return undefined;
    throw error;
  }
}

/** Of a name from a listing. Undefined if the file has gone, or is on its way out. */
export function statListed(path: string): Stats | undefined {
  return unlessHeld(() => statSync(path, { throwIfNoEntry: false }));
}

/** Clears away a file that nobody needs. One that is held is left for the next time. */
export function discard(path: string): void {
  unlessHeld(() => rmSync(path, { force: true }));
}

/** Writes a file in one step, so that a reader sees the old one or the new one. */
export async function replaceFile(path: string, data: string | Buffer, options: Options) {
  const { default: writeFile } = await import('write-file-atomic');
  await whenFree(() => writeFile(path, data, options));
}
