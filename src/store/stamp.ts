import { statSync } from 'node:fs';

export const ABSENT = 'absent';

/** File times are coarse: a file this young can change again and keep its stamp. */
const SETTLE_MS = 50;

/** A text that stays the same only while the file or folder does. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return ABSENT;
  const isYoung = Math.abs(Date.now() - stats.ctimeMs) <= SETTLE_MS;
  return isYoung ? String(Math.random()) : `${stats.ino}:${stats.size}:${stats.ctimeMs}`;
}
