import { statfsSync } from 'node:fs';

/** Results and cache entries leave this much free, since no call is made without its audit record. */
const RESERVE_BYTES = 8 * 2 ** 20;

/** Throws unless the disk that holds `directory` can spare `bytes`. */
export function needRoom(directory: string, bytes: number): void {
  const { bavail, bsize } = statfsSync(directory);
  if (bavail * bsize - bytes >= RESERVE_BYTES) return;
  throw new Error(`the disk that holds ${directory} is nearly full`);
}
