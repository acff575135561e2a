import { randomUUID } from 'node:crypto';
import type { Home } from '../home.ts';
import { notesIn } from '../notes.ts';
import { fileNameOf } from './offers.ts';

const restartsIn = (home: Home) => notesIn<{ mark: string }>(home.serverRestarts, () => true);

/** Every process stops its copies of the server and forgets its failures. The next use starts it. */
export function requestRestart(home: Home, key: string): void {
  restartsIn(home).put(fileNameOf(key), { mark: randomUUID() });
}

/** Changes with each request. */
export function restartMark(home: Home, key: string): string | undefined {
  return restartsIn(home).get(fileNameOf(key))?.mark;
}
