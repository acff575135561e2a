import { LRUCache } from 'lru-cache';
import { sharesOrigin } from '../../policy/binding.ts';
import { createMasker, type Masker } from '../../policy/mask.ts';
import type { Rule } from '../../policy/rule.ts';
import type { Secret } from '../../policy/secrets.ts';
import { type Pattern, patternsFor } from '../../policy/spellings.ts';
import type { HttpTarget } from '../../policy/target.ts';
import { basicPair } from './attach.ts';
import type { Collector } from './collect.ts';

/** The values that this process has loaded, and so that their origins may give back. */
export interface Echoes {
  /** Returns a number that stands for this value, sent in this way. */
  expect(secret: Secret, value: string): number;
  /** What to mask in a response from `target`, to a call that named the secret `own`. */
  from(target: HttpTarget, own?: string): { ids: string; mask: Masker } | undefined;
}

interface Loaded {
  id: number;
  name: string;
  /** Tells it from the name's other values, and from this one under other settings. */
  identity: string;
  origins: readonly Rule[];
  patterns: Pattern[];
}

/** A replaced value may still be valid. The bound is for helpers that give a new one each time. */
const VALUES_PER_NAME = 16;

export function openEchoes(): Echoes {
  let loaded: Loaded[] = [];
  let lastId = 0;
  const maskers = new LRUCache<string, Masker>({ max: 100 });

  return {
    expect(secret, value) {
      const { name, origins, attachment } = secret;
      const identity = JSON.stringify([value, attachment, origins]);
      const own = loaded.filter((entry) => entry.name === name);
      const known = own.find((entry) => entry.identity === identity);
      if (known) return known.id;
      if (own.length === VALUES_PER_NAME) loaded = loaded.filter((entry) => entry !== own[0]);
      const patterns = patternsFor(value, basicPair(secret, value));
      loaded.push({ id: ++lastId, name, identity, origins, patterns });
      return lastId;
    },
    from(target, own) {
      // Masking for every origin would let any server test guesses, by which of them are masked.
      const due = loaded.filter(
        ({ name, origins }) => name === own || sharesOrigin(origins, target),
      );
      if (due.length === 0) return undefined;
      const ids = due.map(({ id }) => id).join();
      const mask = maskers.get(ids) ?? createMasker(due.flatMap(({ patterns }) => patterns));
      maskers.set(ids, mask);
      return { ids, mask };
    },
  };
}

/**
 * Masks a body on its way into `collector`, so that no copy of it ever holds a secret. The masker
 * is asked for at each chunk: a log that is being followed can echo a value loaded meanwhile.
 */
export function maskInto(collector: Collector, current: () => Masker | undefined): Collector {
  let held = '';
  return {
    add(chunk) {
      const mask = current();
      if (!mask) return collector.add(chunk);
      const part = mask(held + chunk.toString('latin1'), 'more');
      held = part.held;
      return collector.add(Buffer.from(part.masked, 'latin1'));
    },
    finish(cut) {
      const rest = held && current()?.(held, cut ? 'cut' : 'end').masked;
      let whole = false;
      try {
        whole = !rest || collector.add(Buffer.from(rest, 'latin1'));
      } catch {
        // Reported as a cut, since finishing must not fail.
      }
      return collector.finish(cut ?? (whole ? undefined : 'its last bytes could not be kept'));
    },
  };
}
