import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { type Home, makeDirectory } from './home.ts';

/*
 * The editor's pause is a file in the home, which every window folds into config.json. As a user
 * setting it would fail while settings.json is unsaved or broken, and be synced to other machines.
 */

export function isPausedIn(home: Home): boolean {
  return existsSync(home.paused);
}

export function setPaused(home: Home, paused: boolean): void {
  makeDirectory(home.root);
  if (paused) writeFileSync(home.paused, '');
  else rmSync(home.paused, { force: true });
}
