import { messageOf } from '../../contract/failure.ts';
import { type Observable, observable } from '../observable.ts';

export interface Source<T> {
  /** Cheap enough to call many times a second. It differs whenever `read` may give something new. */
  stamp(): string;
  read(): Promise<T>;
  /** Whether the last read took only a part. The next then follows with no rest. */
  isBehind?(): boolean;
}

export type Reading<T> =
  { kind: 'loading' } | { kind: 'ready'; data: T } | { kind: 'unreadable'; reason: string };

const POLL_MS = 80;
/** After a read, a feed rests this many times as long, which bounds its share of the thread. */
const REST_FACTOR = 4;

/**
 * Follows a part of the home for as long as anyone listens, and costs nothing otherwise.
 *
 * It polls a few `stat`s. Directory watchers on macOS and Windows can hold back appends until the
 * file is closed, which an audit file is not, and a watcher is lost with its directory.
 */
export function feed<T>(source: Source<T>): Observable<Reading<T>> {
  const reading = observable<Reading<T>>({ kind: 'loading' });
  let listeners = 0;
  let polling = false;
  let seen: string | undefined;

  /** Tells whether there is more to read. */
  async function readIfChanged(): Promise<boolean> {
    try {
      const stamp = source.stamp();
      if (stamp === seen) return false;
      const data = await source.read();
      seen = source.isBehind?.() ? undefined : stamp;
      reading.set({ kind: 'ready', data });
      return seen === undefined;
    } catch (error) {
      seen = undefined;
      reading.set({ kind: 'unreadable', reason: messageOf(error) });
      return false;
    }
  }

  async function poll(): Promise<void> {
    polling = listeners > 0;
    if (!polling) return;
    const started = performance.now();
    if (await readIfChanged()) return void setImmediate(() => void poll());
    const rest = Math.max(POLL_MS, REST_FACTOR * (performance.now() - started));
    setTimeout(() => void poll(), Math.min(rest, 60 * POLL_MS)).unref();
  }

  return {
    get value() {
      return reading.value;
    },
    onChange(listener) {
      const subscription = reading.onChange(listener);
      listeners++;
      if (!polling) void poll();
      return {
        dispose() {
          subscription.dispose();
          listeners--;
        },
      };
    },
  };
}

/** Follows whatever `open` gives for the latest choice, and lets go of the one before. */
export function switched<Choice, T>(
  choice: Observable<Choice>,
  open: (chosen: Choice) => Observable<T>,
): Observable<T> {
  let current = open(choice.value);
  choice.onChange((chosen) => (current = open(chosen)));
  return {
    get value() {
      return current.value;
    },
    onChange(listener) {
      let inner = current.onChange(listener);
      const outer = choice.onChange(() => {
        inner.dispose();
        inner = current.onChange(listener);
        listener(current.value);
      });
      return {
        dispose() {
          outer.dispose();
          inner.dispose();
        },
      };
    },
  };
}
