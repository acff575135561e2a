import { lookup } from 'node:dns/promises';
import { LRUCache } from 'lru-cache';

/** Every call is decided on its addresses, even a cache hit; a burst should not repeat the query. */
const answers = new LRUCache<string, string[]>({
  max: 500,
  ttl: 2000,
  ignoreFetchAbort: true,
  fetchMethod: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
});

/** The system's resolver, so that the hosts file and a VPN's search domains count. */
export function resolveWithSystem(host: string): Promise<string[]> {
  return answers.forceFetch(host);
}
