import { onAbort } from '../contract/abort.ts';
import { Failure } from '../contract/failure.ts';

/** After the signal aborts, how long work has to hand back what it got so far. */
const GRACE_MS = 2000;

export const cancelled = () => new Failure('CANCELLED', 'The client cancelled the call, or left.');

export interface Clock {
  /** Aborts at the deadline or when the caller cancels, which is what stops the work. */
  signal: AbortSignal;
  /** Stops the clock for a wait that is not the call's own doing. */
  suspend<T>(this: void, wait: () => Promise<T>): Promise<T>;
}

/** Work that ignores its signal is given up on soon after, so that the caller always gets an answer. */
export function underDeadline<T>(
  seconds: number,
  cancel: AbortSignal,
  work: (clock: Clock) => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    const { signal } = controller;
    let leftMs = seconds * 1000;
    let since = performance.now();
    let timer = setTimeout(expire, leftMs);
    let waits = 0;
    let ended = false;

    function expire(): void {
      const next = 'Try again with a larger timeout.';
      stop(new Failure('TIMEOUT', `The deadline of ${seconds} s passed. ${next}`));
    }

    function stop(reason: Failure): void {
      clearTimeout(timer);
      timer = setTimeout(reject, GRACE_MS, reason);
      controller.abort(reason);
    }

    async function suspend<Answer>(wait: () => Promise<Answer>): Promise<Answer> {
      signal.throwIfAborted();
      if (waits++ === 0) {
        clearTimeout(timer);
        leftMs -= performance.now() - since;
      }
      try {
        return await wait();
      } finally {
        if (--waits === 0 && !signal.aborted && !ended) {
          since = performance.now();
          timer = setTimeout(expire, Math.max(0, leftMs));
        }
      }
    }

    const stopWaiting = onAbort(cancel, () => stop(cancelled()));
    work({ signal, suspend })
      .then(resolve, reject)
      .finally(() => {
        ended = true;
        clearTimeout(timer);
        stopWaiting();
      });
  });
}
