import { isDeepStrictEqual } from 'node:util';
import type { ServerSetting } from '../config/servers.ts';
import type { Caller } from '../contract/caller.ts';
import { Failure, messageOf } from '../contract/failure.ts';
import type { Offer, ServerState } from '../contract/upstream.ts';
import { definitionsIn } from '../policy/pins.ts';
import { serverLog } from '../store/servers/logs.ts';
import { launchHash, offersIn } from '../store/servers/offers.ts';
import { pinsIn } from '../store/servers/pins.ts';
import { restartMark } from '../store/servers/restarts.ts';
import { type Copy, type CopyOwner, openCopy } from './copy.ts';
import type { Premises } from './host.ts';

export type HostedServer = ReturnType<typeof openServer>;

export interface ServerEvents {
  onState(this: void, copy: object, key: string, state?: ServerState): void;
  onOffer(this: void): void;
}

/** Has the shared copy, or one that was started to be listed and goes to the first who needs it. */
const NOBODY = Symbol('nobody');

/** One entry of `servers`: what it offers, and its copies in this process. */
export function openServer(
  key: string,
  first: ServerSetting,
  premises: Premises,
  events: ServerEvents,
) {
  const { home } = premises;
  const offers = offersIn(home);
  const log = serverLog(home, key);
  const copies = new Map<string | symbol, Copy>();
  let mark = restartMark(home, key);

  const owner: CopyOwner = {
    key,
    tell: premises.tell,
    occasion: () => ({ key, setting: server.setting, premises, log, era: server.offer?.era }),
    onState: (copy, state) => events.onState(copy, key, state),
    onOffer(offer, isFirst) {
      // The prompts and resources that a copy gains in a session are its own caller's business.
      const common = isFirst || !server.offer ? offer : { ...server.offer, tools: offer.tools };
      if (!isDeepStrictEqual(common, server.offer)) keep(common);
      events.onOffer();
    },
  };

  function keep(offer: Offer): void {
    server.offer = offer;
    // Before any other process can see it, so that the first listing is pinned whole.
    pinsIn(home).of(key, definitionsIn(offer));
    try {
      offers.put(key, server.setting, offer);
    } catch (error) {
      log(`Its lists could not be stored: ${messageOf(error)}.`);
    }
  }

  const holderOf = ({ id }: Caller) => (server.setting.shared ? NOBODY : id);
  const stopped = (why: string) => new Failure('FAILED', `The server ${key} was stopped: ${why}.`);
  const all = () => [...copies.values()];

  function copyOf(holder: string | symbol): Copy {
    const known = copies.get(holder);
    if (known) return known;
    const copy = copies.get(NOBODY) ?? openCopy(owner);
    copies.delete(NOBODY);
    copies.set(holder, copy);
    return copy;
  }

  const server = {
    key,
    setting: first,
    /** What every caller is shown. Undefined until it has been listed once. */
    offer: offers.get(key, first),

    copyFor: (caller: Caller) => copyOf(holderOf(caller)),
    /** The caller's own copy, if that runs. */
    connectionOf: (caller: Caller) => copies.get(holderOf(caller))?.connection(),
    /** For listing it, which any copy can do. */
    anyCopy: () => all()[0] ?? copyOf(NOBODY),
    failure: () => all().flatMap((copy) => copy.failure() ?? [])[0],

    /** Takes up the entry, and the offer and restart request in the home, as they stand now. */
    follow(setting: ServerSetting): void {
      const before = server.setting;
      const isChanged = launchHash(setting) !== launchHash(before);
      const lastMark = mark;
      mark = restartMark(home, key);
      server.setting = setting;
      if (Boolean(setting.shared) !== Boolean(before.shared))
        void server.close('its entry was changed');
      if (isChanged || mark !== lastMark) {
        const reason = stopped(isChanged ? 'its entry was changed' : 'the user restarted it');
        for (const copy of all()) void copy.reset(reason);
      }
      if (all().some((copy) => copy.connection())) return;
      server.offer = offers.get(key, setting) ?? (isChanged ? undefined : server.offer);
    },

    async release(callerId: string): Promise<void> {
      const copy = copies.get(callerId);
      copies.delete(callerId);
      await copy?.close(stopped('its client left'));
    },

    async close(why: string): Promise<void> {
      const closing = all().map((copy) => copy.close(stopped(why)));
      copies.clear();
      await Promise.all(closing);
    },
  };
  return server;
}
