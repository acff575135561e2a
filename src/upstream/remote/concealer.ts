import { createMasker, type Masker } from '../../policy/mask.ts';
import { type Pattern, patternsFor } from '../../policy/spellings.ts';
import { isRecord } from '../../schema/json-schema.ts';

/** A replaced token may still be valid. The bound is for a session of many refreshes. */
const MAX_VALUES = 32;

export type Concealer = ReturnType<typeof createConcealer>;

/** Masks the credentials that a server was sent, in whatever it says. */
export function createConcealer() {
  const known = new Map<string, Pattern[]>();
  let mask: Masker | undefined;

  function text(given: string): string {
    if (!mask) return given;
    const bytes = Buffer.from(given).toString('latin1');
    const { masked } = mask(bytes, 'end');
    return masked === bytes ? given : Buffer.from(masked, 'latin1').toString();
  }

  function json(value: unknown): unknown {
    if (typeof value === 'string') return text(value);
    if (Array.isArray(value)) return value.map(json);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [text(key), json(item)]));
  }

  return {
    add(...values: (string | undefined)[]): void {
      for (const value of values) {
        if (!value?.trim()) continue;
        const patterns = known.get(value);
        // Moved to the end, so that one in use is never the oldest.
        known.delete(value);
        known.set(value, patterns ?? patternsFor(value));
        if (patterns) continue;
        for (const oldest of [...known.keys()].slice(0, -MAX_VALUES)) known.delete(oldest);
        mask = createMasker([...known.values()].flat());
      }
    },
    text,
    /** Leaves a message's envelope alone, which a short secret could match by chance. */
    message<Message extends object>(message: Message): Message {
      if (!mask) return message;
      const members = Object.entries(message).map(([key, value]: [string, unknown]) => [
        key,
        isRecord(value) ? json(value) : value,
      ]);
      return Object.fromEntries(members) as Message;
    },
  };
}
