import { withDigitsOf } from '../contract/exact-json.ts';
import { createMasker, type Masker } from '../policy/mask.ts';
import { MASK } from '../policy/redact.ts';
import { type Pattern, patternsFor } from '../policy/spellings.ts';

/** A shorter line of a secret is more likely `}` than a part of a key. */
const MIN_LINE = 8;
/** A secret that a server may send back as a number. A shorter one would match by chance. */
const NUMERIC = /^\d{8,}$/;

export type Mask = ReturnType<typeof openMask>;

/** Keeps the secrets that a server was given out of all that it says: the `most` last used. */
export function openMask(most = Infinity) {
  const known = new Map<string, Pattern[]>();
  let masker: Masker | undefined;
  let numbers: number[] = [];

  function inText(text: string, mask: Masker): string {
    const bytes = Buffer.from(text).toString('latin1');
    const { masked } = mask(bytes, 'end');
    return masked === bytes ? text : Buffer.from(masked, 'latin1').toString();
  }

  function within(value: unknown, mask: Masker): unknown {
    if (typeof value === 'string') return inText(value, mask);
    if (typeof value === 'number' && numbers.includes(value)) return MASK;
    if (typeof value !== 'object' || value === null) return value;
    const copy = Array.isArray(value)
      ? value.map((item) => within(item, mask))
      : Object.fromEntries(
          Object.entries(value).map(([name, member]) => [inText(name, mask), within(member, mask)]),
        );
    return withDigitsOf(value, copy);
  }

  function learn(secret: string): void {
    const before = known.get(secret);
    known.delete(secret);
    known.set(secret, before ?? patternsOf(secret));
    if (before) return;
    for (const oldest of [...known.keys()].slice(0, -most)) known.delete(oldest);
    masker = createMasker([...known.values()].flat());
    numbers = [...known.keys()].filter((text) => NUMERIC.test(text)).map(Number);
  }

  return {
    learn(this: void, ...secrets: (string | undefined)[]): void {
      for (const secret of secrets) if (secret?.trim()) learn(secret);
    },
    /** Masks every string and number in a JSON value. With no secrets, it costs nothing. */
    apply: <T>(value: T): T => (masker ? (within(value, masker) as T) : value),
  };
}

/** The log is masked a line at a time. */
function patternsOf(secret: string): Pattern[] {
  const lines = secret.split('\n').filter((line) => line.trim().length >= MIN_LINE);
  return [...new Set([secret, ...lines])].flatMap((text) => patternsFor(text));
}
