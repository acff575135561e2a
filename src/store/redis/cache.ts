import { randomUUID } from 'node:crypto';
import { encode, type SharedTier } from '../cache/cache.ts';
import type { Redis } from './connection.ts';
import { openShelf } from './shelf.ts';

/** An entry that nobody has used for this long goes, fresh or not. */
const KEEP_MS = 7 * 24 * 3_600_000;
/** Past this many invalidations that are owed, the whole cache is dropped instead. */
const MAX_OWED = 10_000;
const EVERYTHING = '*';

/** A hash for each resource, with an entry and its stamp for each request. Takes the size limit. */
export function redisTiers(redis: Redis, name: string): (maxBytes: number) => SharedTier {
  const unsized = openShelf(redis, name, Infinity, KEEP_MS);
  /** Resources that changed while Redis could not be told. It may come back with their entries. */
  const owed = new Set<string>();

  async function drop(resource: string): Promise<void> {
    try {
      await (resource === EVERYTHING ? unsized.clear() : unsized.drop(resource));
    } catch (error) {
      owed.add(owed.size < MAX_OWED ? resource : EVERYTHING);
      throw error;
    }
  }

  function repay(): void {
    const resources = owed.has(EVERYTHING) ? [EVERYTHING] : [...owed];
    owed.clear();
    for (const resource of resources) drop(resource).catch(() => {});
  }
  redis.onConnect(repay);

  return (maxBytes) => {
    const shelf = openShelf(redis, name, maxBytes, KEEP_MS);
    return {
      keyFor: (resource, request) => `${resource}/${request}`,
      async read(key, known = '') {
        const { resource, request, tag } = partsOf(key);
        // Redis also refuses writes for a while with no loss of the connection.
        if (owed.has(resource) || owed.has(EVERYTHING)) {
          repay();
          return undefined;
        }
        const [stamp, bytes] = await shelf.use(resource, tag, known, request);
        return stamp ? { stamp: stamp.toString(), bytes: bytes ?? undefined } : undefined;
      },
      async write(key, entry) {
        const { resource, request, tag } = partsOf(key);
        const stamp = randomUUID();
        await shelf.put(resource, {
          [request]: entry.label.heldBy ? '' : encode(entry),
          [tag]: stamp,
        });
        return stamp;
      },
      remove(key) {
        const { resource, request, tag } = partsOf(key);
        return shelf.dropFields(resource, [request, tag]);
      },
      invalidate: (key) => drop(partsOf(key).resource),
    };
  };
}

function partsOf(key: string) {
  const [resource = '', request = ''] = key.split('/');
  return { resource, request, tag: `${request}:stamp` };
}
