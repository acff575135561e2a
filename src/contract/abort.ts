import { Failure } from './failure.ts';

/** As much of an AbortSignal as it takes to hear that a caller has given up. */
export type Signal = Pick<AbortSignal, 'aborted' | 'reason'> & EventTarget;

/**
 * A Signal and its controller in one, for each request. Node 20 gives every AbortSignal a hidden
 * class of its own, which only a full garbage collection frees.
 */
export class Cancellation extends EventTarget implements Signal {
  aborted = false;
  reason: unknown;

  abort(): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = new DOMException('This operation was aborted', 'AbortError');
    this.dispatchEvent(new Event('abort'));
  }
}

/** Runs `action` when the signal aborts, or now if it has. Returns a function that stops waiting. */
export function onAbort(signal: Signal, action: () => void): () => void {
  if (signal.aborted) action();
  else signal.addEventListener('abort', action);
  return () => signal.removeEventListener('abort', action);
}

/** Stops waiting for work that cannot be stopped, or that others are waiting for too. */
export function unlessAborted<T>(work: Promise<T>, signal: Signal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopWaiting = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(stopWaiting);
  });
}

/** Whether a call's signal aborted for its deadline, rather than because the caller left. */
export function timedOut(signal: AbortSignal): boolean {
  return signal.reason instanceof Failure && signal.reason.code === 'TIMEOUT';
}
