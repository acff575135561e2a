import { Failure } from './failure.ts';

/** Runs `action` when the signal aborts, or now if it has. Returns a function that stops waiting. */
export function onAbort(signal: AbortSignal, action: () => void): () => void {
  if (signal.aborted) action();
  else signal.addEventListener('abort', action);
  return () => signal.removeEventListener('abort', action);
}

/** Stops waiting for work that cannot be stopped, or that others are waiting for too. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopWaiting = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(stopWaiting);
  });
}

/** Whether a call's signal aborted for its deadline, rather than because the caller left. */
export function timedOut(signal: AbortSignal): boolean {
  return signal.reason instanceof Failure && signal.reason.code === 'TIMEOUT';
}
