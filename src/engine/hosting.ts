import type { Config } from '../config/schema.ts';
import type { Caller } from '../contract/caller.ts';

import type { Message } from '../contract/peer.ts';
import type { Premises } from '../upstream/host.ts';
import type { Gateway } from './gateway.ts';

export type Hosting = ReturnType<typeof openHosting>;

interface Listener {
  caller: Caller;
  notify(this: void, message: Message): void;
  /** A digest of each of the lists that it would get. */
  seen?: Record<string, string>;
}

/** The way to the hosted servers. Nothing of theirs is loaded until the settings have one. */
export function openHosting(premises: Omit<Premises, 'tell'>, onChange: () => void) {
  const listeners = new Set<Listener>();
  let loading: Promise<Gateway> | undefined;
  let loaded: Gateway | undefined;
  let config: Config | undefined;

  function tell(callerId: string, message: Message): void {
    for (const { caller, notify } of listeners) if (caller.id === callerId) notify(message);
  }

  const load = () =>
    (loading ??= import('./gateway.ts').then(
      ({ openGateway }) => (loaded = openGateway({ ...premises, tell }, onChange)),
    ));

  return {
    load,
    loaded: () => loaded,
    close: async () => (await loading)?.close(),
    /** Undefined if no server has been hosted yet. */
    gatewayFor: ({ servers }: Config) =>
      loaded ?? (Object.keys(servers).length > 0 ? load() : undefined),

    listen(this: void, caller: Caller, notify: Listener['notify']): () => void {
      const listener = { caller, notify, seen: config && loaded?.digests(config, caller) };
      listeners.add(listener);
      return () => listeners.delete(listener);
    },

    /** Tells each listener which of its lists of prompts and resources have changed. */
    announce(next: Config, isFirst: boolean): void {
      config = next;
      for (const listener of listeners) {
        const before = listener.seen;
        listener.seen = loaded?.digests(next, listener.caller);
        for (const [topic, digest] of Object.entries(listener.seen ?? {})) {
          if (isFirst || digest === (before?.[topic] ?? '')) continue;
          listener.notify({ method: `notifications/${topic}/list_changed` });
        }
      }
    },
  };
}
