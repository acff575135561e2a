import { onAbort } from '../contract/abort.ts';
import { Failure } from '../contract/failure.ts';

/** After the signal aborts, how long work has to hand back what it got so far. */
const GRACE_MS = 2000;

export const cancelled = () => new Failure('CANCELLED', 'The client cancelled the call, or left.');

/**
 * Aborts `controller` at the deadline or on `cancel`, which is what stops the work. Work that
 * ignores its signal is given up on soon after, so that the caller always gets an answer.
 */
export function underDeadline<T>(
  seconds: number,
  cancel: AbortSignal,
  controller: AbortController,
  work: () => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer = setTimeout(() => {
      const next = 'Try again with a larger timeout.';
      stop(new Failure('TIMEOUT', `The deadline of ${seconds} s passed. ${next}`));
    }, seconds * 1000);

    function stop(reason: Failure): void {
      clearTimeout(timer);
      timer = setTimeout(reject, GRACE_MS, reason);
      controller.abort(reason);
    }

    const stopWaiting = onAbort(cancel, () => stop(cancelled()));
    work()
      .then(resolve, reject)
      .finally(() => {
        clearTimeout(timer);
        stopWaiting();
      });
  });
}
