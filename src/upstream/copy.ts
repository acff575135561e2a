import { setTimeout as sleep } from 'node:timers/promises';
import { onAbort, timedOut, unlessAborted } from '../contract/abort.ts';
import { Failure } from '../contract/failure.ts';
import { lazy } from '../contract/lazy.ts';
import type { Fields, Message } from '../contract/peer.ts';
import type { Offer, ServerState } from '../contract/upstream.ts';
import type { ToolContext } from '../tools/tool.ts';
import type { Connection, Occasion } from './connection.ts';
import { SignInNeeded } from './remote/failures.ts';
import { openSubscriptions } from './subscriptions.ts';

export type Copy = ReturnType<typeof openCopy>;

export interface CopyOwner {
  key: string;
  /** As the entry stands at the time. */
  occasion(): Omit<Occasion, 'onOffer' | 'onResourceUpdated'>;
  /** `isFirst` marks the offer of a server that has served no one yet. */
  onOffer(offer: Offer, isFirst: boolean): void;
  onState(copy: object, state?: ServerState): void;
  tell(this: void, callerId: string, message: Message): void;
}

const MAX_BACKOFF_MS = 60_000;
/** A call waits out a backoff this short, and is refused during a longer one. */
const BEARABLE_MS = 2000;

// The SDK's client is loaded only when a server has to run.
const loadClient = lazy(() => Promise.all([import('./connection.ts'), import('./exchange.ts')]));

/** One caller's copy of a server, or the shared one. It starts at first use, and again after a crash. */
export function openCopy(owner: CopyOwner) {
  const subscriptions = openSubscriptions(owner.tell);
  let run: { ready: Promise<Connection>; halt: AbortController } | undefined;
  let running: Connection | undefined;
  let setback: { failure: Failure; count: number; retryAt: number } | undefined;
  let closed: Failure | undefined;
  let reviving: NodeJS.Timeout | undefined;
  /** The last run, until nothing of it is left. The next must not meet its locks or ports. */
  let leaving: Promise<unknown> = Promise.resolve();

  async function begin(halt: AbortSignal): Promise<Connection> {
    const [[{ connect }, { watchResource }]] = await Promise.all([loadClient(), leaving]);
    halt.throwIfAborted();
    const { ready, stop } = connect({
      ...owner.occasion(),
      onOffer: (offer) => owner.onOffer(offer, false),
      onResourceUpdated: subscriptions.deliver,
    });
    onAbort(halt, () => void (leaving = stop(halt.reason as Failure)));
    const connection = await ready;
    halt.throwIfAborted();
    running = connection;
    owner.onOffer(connection.offer, true);
    owner.onState(copy, { kind: 'running', childPid: connection.pid });
    subscriptions.resume((uri, until) => watchResource(connection, uri, until));
    return connection;
  }

  function start(): Promise<Connection> {
    if (closed) return Promise.reject(closed);
    if (run) return run.ready;
    const halt = new AbortController();
    const fail = (failure: Failure) => halt.signal.aborted || failed(failure);
    owner.onState(copy, { kind: 'starting' });
    run = { ready: begin(halt.signal), halt };
    run.ready.then(({ ended }) => onAbort(ended, () => fail(ended.reason as Failure)), fail);
    return run.ready;
  }

  function end(reason: Failure): void {
    clearTimeout(reviving);
    subscriptions.pause();
    const halt = run?.halt;
    run = running = undefined;
    halt?.abort(reason);
  }

  function failed(failure: Failure): void {
    end(failure);
    const count = (setback?.count ?? 0) + 1;
    const needsSignIn = failure instanceof SignInNeeded;
    // The first failure costs no wait, nor does one that the user can put right at any moment.
    const isFree = count === 1 || failure.code === 'CONFIG';
    const waitMs = Math.min(1000 * 2 ** (count - 2), MAX_BACKOFF_MS);
    setback = { failure, count, retryAt: performance.now() + (isFree ? 0 : waitMs) };
    owner.occasion().log(failure.message);
    owner.onState(
      copy,
      needsSignIn ? { kind: 'signInNeeded' } : { kind: 'failed', reason: failure.message },
    );
    reviveIn(waitMs);
  }

  /** A subscriber makes no call that would start it. */
  function reviveIn(ms: number): void {
    const revive = () => void (subscriptions.any() && start().catch(() => {}));
    reviving = setTimeout(revive, ms).unref();
  }

  async function connected(signal: AbortSignal): Promise<Connection> {
    const waitMs = !run && setback ? setback.retryAt - performance.now() : 0;
    if (setback && waitMs > BEARABLE_MS) {
      const retry_after = Math.ceil(waitMs / 1000);
      const next = `It keeps failing, and is not started again for ${retry_after} s.`;
      throw new Failure('FAILED', `${setback.failure.message} ${next}`, { retry_after });
    }
    try {
      if (waitMs > 0) await sleep(waitMs, undefined, { signal });
      signal.throwIfAborted();
      return await unlessAborted(start(), signal);
    } catch (error) {
      if (!timedOut(signal)) throw error;
      throw new Failure(
        'TIMEOUT',
        `The server ${owner.key} is still starting, so the call was not sent. Try again.`,
      );
    }
  }

  const copy = {
    start,
    connection: () => running,
    failure: () => (run ? undefined : setback?.failure),
    isBackingOff: () => !run && setback !== undefined && setback.retryAt > performance.now(),

    /** `vet` is shown what the running server offers, and throws to keep the request from it. */
    async request(
      message: Message,
      context: ToolContext,
      vet?: (offer: Offer) => void,
    ): Promise<Fields> {
      const connection = running ?? (await connected(context.signal));
      const [, { exchange }] = await loadClient();
      vet?.(connection.offer);
      const result = await exchange(connection, message, context);
      if (running === connection) setback = undefined;
      return result;
    },

    async subscribe(uri: string, { caller, signal }: ToolContext, until: AbortSignal) {
      if (!running) await connected(signal);
      await unlessAborted(subscriptions.add(uri, caller.id, until), signal);
    },

    /** Stops the server and forgets its failures. Subscriptions go on with the next run. */
    async reset(reason: Failure): Promise<void> {
      if (run) owner.occasion().log(reason.message);
      end(reason);
      setback = undefined;
      owner.onState(copy);
      reviveIn(0);
      await leaving;
    },

    close(reason: Failure): Promise<void> {
      closed = reason;
      subscriptions.clear();
      return copy.reset(reason);
    },
  };
  return copy;
}
