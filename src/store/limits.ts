import { parseRate } from '../config/rate.ts';
import { Failure, messageOf } from '../contract/failure.ts';
import { batched, soon } from './batch.ts';
import type { Home } from './home.ts';
import { type Admission, openTickets, type Tickets } from './tickets.ts';

export interface Limiter {
  /** Counts one use of `key`, or refuses and says when to retry. `setting` is where `limit` is set. */
  enforce(setting: string, key: string, limit: string | undefined): Promise<void>;
  close(): void;
}

/** Where uses are counted. */
interface Counter {
  take(...wanted: Parameters<Tickets['take']>): Admission | Promise<Admission>;
  close(): void;
}

export function openLimiter(home: Home): Limiter {
  return limiterOver(openTickets(home), `Make ${home.limits} writable.`);
}

/** `remedy` is what to do about a counter that fails. */
export function limiterOver(tickets: Counter, remedy: string): Limiter {
  const gates = new Map<string, () => Promise<void>>();

  function uncounted(error: unknown): never {
    const why = `its rate limit cannot be checked (${messageOf(error)})`;
    throw new Error(`The call was not made, because ${why}. ${remedy}`);
  }

  function gateFor(setting: string, key: string, limit: string): () => Promise<void> {
    const rate = parseRate(limit);
    if (!rate) return async () => {};
    const ask = batched(
      (callers: void[]) => tickets.take(`${setting}.${key}`, rate, callers.length),
      soon,
    );

    return async () => {
      // The callers of one batch share its admission, and resume in the order that they asked.
      const admission = await ask().catch(uncounted);
      if (admission.admitted-- > 0) return;
      const seconds = Math.ceil(admission.retryAfterMs / 10) / 100;
      throw new Failure(
        'RATE_LIMITED',
        `${key} is limited to ${limit} across all clients (${setting}). Retry after ${seconds} s.`,
        { retry_after: seconds },
      );
    };
  }

  return {
    enforce(setting, key, limit = 'off') {
      const id = `${setting} ${key} ${limit}`;
      const gate = gates.get(id) ?? gateFor(setting, key, limit);
      gates.set(id, gate);
      return gate();
    },
    close: () => tickets.close(),
  };
}
