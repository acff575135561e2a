import { setTimeout as sleep } from 'node:timers/promises';
import type { Options } from 'write-file-atomic';
import { codeOf } from '../contract/failure.ts';

/*
 * Windows refuses to rename over a file while anyone has it open: a server that is reading it, an
 * indexer or an antivirus. They let go within moments.
 */

const PAUSES_MS = [5, 10, 20, 50, 100, 200, 400, 800];

/** How long to wait after `error` before the next attempt. Undefined if there is to be none. */
function pauseAfter(error: unknown, attempt: number, platform: NodeJS.Platform) {
  const isHeld = platform === 'win32' && /^(EPERM|EACCES|EBUSY)$/.test(codeOf(error) ?? '');
  return isHeld ? PAUSES_MS[attempt] : undefined;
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

/** Writes a file in one step, so that a reader sees the old one or the new one. */
export async function replaceFile(path: string, data: string | Buffer, options: Options) {
  const { default: writeFile } = await import('write-file-atomic');
  await whenFree(() => writeFile(path, data, options));
}
