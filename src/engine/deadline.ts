import { onAbort, type Signal } from '../contract/abort.ts';
import { Failure } from '../contract/failure.ts';
import type { Clock } from '../tools/tool.ts';

/** After the signal aborts, how long work has to hand back what it got so far. */
const GRACE_MS = 2000;

export const cancelled = () => new Failure('CANCELLED', 'The client cancelled the call, or left.');

/** Work that ignores its signal is given up on soon after, so that the caller always gets an answer. */
export function underDeadline<T>(
  seconds: number,
  cancel: Signal,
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

    function renew(): void {
      if (signal.aborted || ended) return;
      leftMs = seconds * 1000;
      if (waits > 0) return;
      since = performance.now();
      clearTimeout(timer);
      timer = setTimeout(expire, leftMs);
    }

    const stopWaiting = onAbort(cancel, () => stop(cancelled()));
    work({ signal, suspend, renew })
      .then(resolve, reject)
      .finally(() => {
        ended = true;
        clearTimeout(timer);
        stopWaiting();
      });
  });
}
