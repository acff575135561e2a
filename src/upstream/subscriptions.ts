import { onAbort } from '../contract/abort.ts';
import { Failure } from '../contract/failure.ts';
import type { Message } from '../contract/peer.ts';

type Watch = (uri: string, until: AbortSignal) => Promise<void>;

interface Subscription {
  holders: Set<{ callerId: string }>;
  over: AbortController;
  accepted?: Promise<void>;
}

const MAX_SUBSCRIPTIONS = 1000;

/** Who follows which resource of one copy. The server is asked once for each, and again after a restart. */
export function openSubscriptions(tell: (callerId: string, message: Message) => void) {
  const byUri = new Map<string, Subscription>();
  let watch: Watch | undefined;

  return {
    async add(uri: string, callerId: string, until: AbortSignal): Promise<void> {
      if (!byUri.has(uri) && byUri.size >= MAX_SUBSCRIPTIONS) {
        throw new Failure(
          'FAILED',
          `A server can have at most ${MAX_SUBSCRIPTIONS} subscriptions.`,
        );
      }
      const subscription = byUri.get(uri) ?? { holders: new Set(), over: new AbortController() };
      const holder = { callerId };
      byUri.set(uri, subscription);
      subscription.holders.add(holder);

      function leave(): void {
        if (!subscription.holders.delete(holder) || subscription.holders.size > 0) return;
        byUri.delete(uri);
        subscription.over.abort();
      }
      onAbort(until, leave);
      try {
        await (subscription.accepted ??= watch?.(uri, subscription.over.signal));
      } catch (error) {
        leave();
        throw error;
      }
    },

    /** An update may be for a part of the resource that is followed. */
    deliver(this: void, message: Message): void {
      const updated = String(message.params?.uri);
      const followers = [...byUri]
        .filter(([uri]) => updated === uri || updated.startsWith(uri.replace(/\/?$/, '/')))
        .flatMap(([, { holders }]) => [...holders].map(({ callerId }) => callerId));
      for (const callerId of new Set(followers)) tell(callerId, message);
    },

    resume(next: Watch): void {
      watch = next;
      for (const [uri, subscription] of byUri) {
        subscription.accepted = next(uri, subscription.over.signal);
        subscription.accepted.catch(() => (subscription.accepted = undefined));
      }
    },
    pause: () => void (watch = undefined),
    clear: () => byUri.clear(),
    any: () => byUri.size > 0,
  };
}
