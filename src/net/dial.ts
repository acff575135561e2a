import { connect, type Socket } from 'node:net';
import { onAbort } from '../contract/abort.ts';
import { codeOf } from '../contract/failure.ts';
import type { Address } from '../policy/address.ts';

export interface Attempt {
  address: string;
  ms: number;
  /** `unanswered` if another address won, or the call ended first. */
  outcome: 'connected' | 'unanswered' | Error;
}

export interface Dialled {
  /** Absent if no address could be reached. */
  socket?: Socket;
  attempts: Attempt[];
}

/** RFC 8305's head start for each address. */
const STAGGER_MS = 250;

/**
 * Races checked addresses, and never resolves a name. Node's own `autoSelectFamily` gives up on an
 * address when it tries the next, which fails on slow links, and it does not time each one.
 */
export function dial(
  addresses: readonly Address[],
  port: number,
  signal: AbortSignal,
): Promise<Dialled> {
  const waiting = alternateFamilies(addresses);
  const running = new Map<Socket, (outcome: Attempt['outcome']) => void>();
  const attempts: Attempt[] = [];

  return new Promise((resolve) => {
    if (signal.aborted) return resolve({ attempts });
    let stagger: NodeJS.Timeout | undefined;
    const stopWaiting = onAbort(signal, () => finish());

    function finish(winner?: Socket): void {
      clearTimeout(stagger);
      stopWaiting();
      for (const [socket, record] of running) {
        record(socket === winner ? 'connected' : 'unanswered');
        if (socket !== winner) socket.destroy();
      }
      resolve({ socket: winner, attempts });
    }

    function tryNext(): void {
      clearTimeout(stagger);
      const address = waiting.shift()?.text;
      if (address === undefined) return running.size === 0 ? finish() : undefined;

      const started = performance.now();
      const socket = connect({ host: address, port, noDelay: true });
      running.set(socket, (outcome) => {
        running.delete(socket);
        attempts.push({ address, outcome, ms: performance.now() - started });
      });
      socket.once('connect', () => finish(socket));
      // Stays attached, so that an error before the next owner listens cannot crash the process.
      socket.on('error', (error) => {
        const record = running.get(socket);
        record?.(error);
        if (record) tryNext();
      });
      stagger = setTimeout(tryNext, STAGGER_MS);
    }

    tryNext();
  });
}

/** The error that best explains why no address was reached. A refusal proves that there is a route. */
export function dialError({ attempts }: Dialled, signal: AbortSignal): unknown {
  if (signal.aborted) return signal.reason;
  const errors = attempts.map(({ outcome }) => outcome);
  return errors.find((error) => codeOf(error) === 'ECONNREFUSED') ?? errors[0];
}

function alternateFamilies(addresses: readonly Address[]): Address[] {
  const isFirstFamily = ({ text }: Address) =>
    text.includes(':') === addresses[0]?.text.includes(':');
  const others = addresses.filter((address) => !isFirstFamily(address));
  return [
    ...addresses.filter(isFirstFamily).flatMap((address) => [address, ...others.splice(0, 1)]),
    ...others,
  ];
}
