import { LRUCache } from 'lru-cache';
import type { Slot } from './cache-slot.ts';

/** A GET on its way to an origin. */
export interface Flight {
  /** A write to the same URL ended meanwhile, so the response may already be out of date. */
  overtaken: boolean;
  /** Says whether others can use the response, as soon as that is known. If not, they stop waiting. */
  setShared(shared: boolean): void;
  land(): void;
}

export interface Flights {
  /** Settles once the cache is worth another look. Undefined if there is nothing to wait for. */
  ahead(slot: Slot): Promise<void> | undefined;
  start(slot: Slot): Flight;
  overtake(slot: Slot): void;
}

/**
 * Lets identical misses wait for one request. Callers share only what the cache gives them: each
 * keeps a request of its own, so when the first is cancelled the next takes over.
 */
export function trackFlights(): Flights {
  const leaders = new Map<string, Promise<void>>();
  const urls = new Map<Flight, string>();
  /**
   * Requests whose last response could not be reused, with the fallback lifetime that it had.
   * On the same terms, waiting would only put them in a queue.
   */
  const unshared = new LRUCache<string, number>({ max: 1000 });

  function lead(key: string): () => void {
    let wake: (() => void) | undefined;
    leaders.set(key, new Promise((resolve) => (wake = resolve)));
    return () => {
      if (wake) leaders.delete(key);
      wake?.();
      wake = undefined;
    };
  }

  return {
    ahead: ({ key }) => leaders.get(key),
    start({ key, url, fallback }) {
      const isFutile = fallback <= (unshared.get(key) ?? -1);
      const release = leaders.has(key) || isFutile ? undefined : lead(key);
      const flight: Flight = {
        overtaken: false,
        setShared(shared) {
          if (shared) return void unshared.delete(key);
          unshared.set(key, Math.max(fallback, unshared.get(key) ?? 0));
          release?.();
        },
        land() {
          urls.delete(flight);
          release?.();
        },
      };
      urls.set(flight, url);
      return flight;
    },
    overtake(slot) {
      for (const [flight, url] of urls) flight.overtaken ||= url === slot.url;
    },
  };
}
