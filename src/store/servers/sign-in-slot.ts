import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../home.ts';
import { recordPath } from '../secrets/records.ts';

/**
 * Sign-ins are kept as secrets are, but in a folder of their own, where no setting or call can
 * name one.
 */
export function slotOf(home: Home, key: string) {
  const name = `oauth-${hash('sha256', key).slice(0, 24)}`;
  return { name, home: { ...home, secrets: join(home.secrets, 'oauth') } };
}

/** Reads no token, so it never unlocks the keychain, and the editor can ask without its native code. */
export function hasSignIn(home: Home, key: string): boolean {
  const slot = slotOf(home, key);
  return existsSync(recordPath(slot.home, slot.name));
}
