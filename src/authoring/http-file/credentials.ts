import { hasCredentials } from '../../policy/redact.ts';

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

function isRandom(text: string): boolean {
  return /^[\w+/=.~-]{20,}$/.test(text) && (text.match(/\d[a-z]/gi)?.length ?? 0) > 2;
}
