import { hasCredentials } from '../../policy/redact.ts';
import type { Attachment } from '../imported.ts';

/** Names that surely carry the API's credential. One that only may, such as `code`, is an input. */
export const CREDENTIAL_NAME =
  /^(cookie|key|appid|(x-)?(auth|token))$|(api|access|auth|private|subscription|functions)[-_]?(key|token|secret)$/i;

/** Takes a credential for the tool's one secret. False if another has been taken. */
export type Claim = (attachment: Attachment, value: string) => boolean;

const wordsOf = (text: string) => text.split(/[\s:;=,"'&]+/);

export type Credentials = ReturnType<typeof credentialsOfFile>;

/** Tells a credential by its look, or by having seen it where only a credential stands. */
export function credentialsOfFile() {
  const seen = new Set<string>();
  return {
    remember(value: string): void {
      // A short or plain word, such as `admin`, is likely to stand elsewhere by chance.
      for (const word of wordsOf(value)) if (/^(?=.*[^a-z])[^{}]{8,}$/i.test(word)) seen.add(word);
    },
    areIn: (text: string): boolean =>
      hasCredentials(text) || isRandom(text) || wordsOf(text).some((word) => seen.has(word)),
  };
}

/** A long word in which digits and letters keep alternating, as they do in a key. */
function isRandom(text: string): boolean {
  return /^[\w+/=.~-]{20,}$/.test(text) && (text.match(/\d[a-z]/gi)?.length ?? 0) > 2;
}
