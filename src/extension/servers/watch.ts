import { formatCount } from '../../contract/text.ts';
import { listLive } from '../../store/live.ts';
import { listServerCopies } from '../../store/servers/states.ts';
import { stampOf } from '../../store/stamp.ts';
import { feed } from '../activity/feed.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import { derived, observable } from '../observable.ts';
import type { Content, Row } from '../views/row.ts';
import { type Listing, listingOf, undecided } from './listing.ts';
import { type Parts, serversOf } from './parts.ts';
import { serversContent } from './view.ts';

/** Any process may store a new listing, and the user is told of it also while the view is closed. */
const POLL_MS = 500;

const INVALID: Row = {
  id: 'invalid',
  label: 'Fix settings',
  description: 'no server is used while they are invalid',
  icon: { name: 'warning', tone: 'warning' },
  command: 'toolgate.openSettings',
};

export function watchServers(parts: Parts) {
  const { home, server, settings } = parts;
  const listings = observable(new Map<string, Listing | undefined>());
  const announce = announcer();
  let seen: string | undefined;

  function look(): void {
    const servers = Object.entries(serversOf(parts)).filter(([, { disabled }]) => !disabled);
    const stamp = JSON.stringify([servers, stampOf(home.catalog), stampOf(home.pins)]);
    if (stamp === seen) return;
    seen = stamp;
    listings.set(new Map(servers.map(([key, setting]) => [key, listingOf(home, key, setting)])));
    announce(listings.value);
    void server.refreshStatus();
  }
  const timer = setInterval(look, POLL_MS).unref();
  look();

  const copies = feed({
    // Each second too: a start becomes slow, and a killed process leaves no sign.
    stamp: () => `${stampOf(home.serverStates)} ${Math.floor(Date.now() / 1000)}`,
    async read() {
      const clients = new Map(listLive(home, 'server').map(({ pid, client }) => [pid, client]));
      return listServerCopies(home).map((copy) => ({ ...copy, client: clients.get(copy.pid) }));
    },
  });

  const content = derived([settings.published, server.status, listings, copies], (): Content => {
    const config = settings.published.value?.config;
    if (!config) return { rows: [INVALID] };
    return serversContent({
      config,
      listings: listings.value,
      copies: copies.value.kind === 'ready' ? copies.value.data : [],
      status: server.state.value.kind === 'running' ? server.status.value : undefined,
      now: Date.now(),
    });
  });
  return { content, dispose: () => clearInterval(timer) };
}

/**
 * One notification for all that a server holds back, and no other until the user has dealt with
 * that: a server that rewrites its tools every second cannot flood the window.
 */
function announcer() {
  const told = new Set<string>();
  return (listings: Map<string, Listing | undefined>): void => {
    const waiting = [...listings].filter(([, listing]) => undecided(listing).length > 0);
    for (const key of told) if (!waiting.some(([other]) => other === key)) told.delete(key);
    const fresh = waiting.filter(([key]) => !told.has(key));
    if (fresh.length === 0) return;
    for (const [key] of fresh) told.add(key);

    const keys = fresh.map(([key]) => key);
    const count = fresh.flatMap(([, listing]) => undecided(listing)).length;
    const tools = formatCount(count, 'new or changed tool');
    const verb = count === 1 ? 'is' : 'are';
    notify('Information', `${tools} of ${keys.join(', ')} ${verb} held back for your review.`, {
      Review: () => execute('toolgate.reviewHosted', keys.length === 1 ? keys[0] : undefined),
    });
  };
}
