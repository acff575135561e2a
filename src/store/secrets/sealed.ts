import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

/*
 * Windows keeps 1,280 characters in a credential, and most OAuth sign-ins are longer. So on every
 * system a longer value is encrypted into its record, and the keychain holds the key.
 */

export const MAX_ENTRY_LENGTH = 1280;

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** An entry of its own, so that no reader can take a key for a value. No secret has this name. */
export const keyNameOf = (name: string) => `key of ${name}`;

export const newKey = () => randomBytes(32).toString('hex');

export function seal(value: string, key: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, 'hex'), iv);
  const body = [cipher.update(value), cipher.final()];
  return Buffer.concat([iv, ...body, cipher.getAuthTag()]).toString('base64');
}

/** Undefined if the text is damaged, or was sealed with another key. */
export function unseal(sealed: string, key: string): string | undefined {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const cipher = createDecipheriv(CIPHER, Buffer.from(key, 'hex'), bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    }).setAuthTag(bytes.subarray(-TAG_BYTES));
    const body = [cipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), cipher.final()];
    return Buffer.concat(body).toString();
  } catch {
    return undefined;
  }
}
