import type { ServerSetting } from '../../config/servers.ts';
import type { Offered } from '../../contract/upstream.ts';
import { type Change, definitionsIn, distinct } from '../../policy/pins.ts';
import type { Home } from '../../store/home.ts';
import { offersIn } from '../../store/servers/offers.ts';
import { pinsIn } from '../../store/servers/pins.ts';

/** What a server last listed to any process, and which of that is held back. */
export interface Listing {
  tools: Offered[];
  changes: Change[];
}

/** Undefined until the server has once run. */
export function listingOf(home: Home, key: string, setting: ServerSetting): Listing | undefined {
  const offer = offersIn(home).get(key, setting);
  if (!offer) return undefined;
  return { tools: distinct(offer.tools), changes: pinsIn(home).changes(key, definitionsIn(offer)) };
}

/** The changes that the user has yet to accept or block. */
export function undecided(listing: Listing | undefined): Change[] {
  return listing?.changes.filter(({ standing }) => standing !== 'blocked') ?? [];
}
