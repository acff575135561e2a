import { setTimeout as rest } from 'node:timers/promises';
import type { Observable } from '../../observable.ts';

/** After a run, it rests this many times as long, which bounds its share of the thread. */
const REST_FACTOR = 4;
const MAX_REST_MS = 500;

/**
 * Like `derived`, for a value that takes time to compute, and with one listener at a time. It is
 * undefined until that listener's first run ends. Changes that come during a run lead to one more.
 */
export function computed<T>(
  inputs: Observable<unknown>[],
  compute: () => Promise<T>,
): Observable<T | undefined> {
  let value: T | undefined;
  return {
    get value() {
      return value;
    },
    onChange(listener) {
      let stale = false;
      let running = false;
      let followed = true;

      async function refresh(): Promise<void> {
        stale = true;
        if (running) return;
        running = true;
        try {
          while (stale && followed) {
            stale = false;
            const started = performance.now();
            const next = await compute();
            if (!followed) return;
            value = next;
            listener(next);
            await rest(Math.min(MAX_REST_MS, REST_FACTOR * (performance.now() - started)));
          }
        } finally {
          running = false;
        }
      }

      const subscriptions = inputs.map((input) => input.onChange(() => void refresh()));
      void refresh();
      return {
        dispose() {
          followed = false;
          value = undefined;
          for (const subscription of subscriptions) subscription.dispose();
        },
      };
    },
  };
}
