import { existsSync, type Stats, statSync } from 'node:fs';
import { readFile, rm, rmdir } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { replaceFile } from '../held-files.ts';
import { type Home, makeDirectory, OWNER_ONLY_FILE } from '../home.ts';
import { needRoom } from '../room.ts';
import { type Cache, cacheOver, encode, type SharedTier } from './cache.ts';
import { diskUse, evictCacheFile, pruneCache } from './files.ts';

/** Pruning goes this far under the limit, so that it need not run at every write. */
const PRUNE_TO = 0.9;

const stampOf = (stats: Stats) => `${stats.ino}:${stats.mtimeMs}`;

export function openCache<Meta>(home: Home, limits: Config['cache']): Cache<Meta> {
  return cacheOver(diskTier(home, limits.diskMegabytes * 2 ** 20), limits);
}

function diskTier(home: Home, maxBytes: number): SharedTier {
  let writtenSincePrune = Infinity;

  return {
    keyFor: (resource, request) => [home.cache, resource, request].join(sep),
    async read(path, known) {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || stats.size > maxBytes) return undefined;
      const stamp = stampOf(stats);
      return { stamp, bytes: stamp === known ? undefined : await readFile(path) };
    },
    async write(path, entry) {
      const bytes = encode(entry);
      writtenSincePrune += diskUse(bytes.length);
      if (writtenSincePrune > maxBytes * (1 - PRUNE_TO)) {
        writtenSincePrune = 0;
        await pruneCache(home, maxBytes * PRUNE_TO - bytes.length);
      }
      needRoom(home.root, bytes.length);
      makeDirectory(dirname(path));
      await replaceFile(path, bytes, { mode: OWNER_ONLY_FILE, fsync: false });
      return stampOf(statSync(path));
    },
    async remove(path) {
      if (!existsSync(path)) return;
      await rm(path, { force: true });
      // Pruning sees only files. This fails while the resource has other variants.
      await rmdir(dirname(path)).catch(() => {});
    },
    invalidate: evictCacheFile,
  };
}
