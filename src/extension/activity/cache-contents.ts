import { type CacheLabel, listCacheFiles, readLabel } from '../../store/cache/files.ts';
import type { Home } from '../../store/home.ts';
import { directoryStamp, type Source } from './feed.ts';
import { auditStamp } from './recent-calls.ts';

export interface CacheContents {
  entries: number;
  bytes: number;
  /** The most recently used entries. */
  latest: (CacheLabel & { path: string })[];
}

const LATEST_ENTRIES = 20;

export function cacheContents(home: Home): Source<CacheContents> {
  // Replacing an entry leaves the top directory as it was, but only a call does that.
  const callsStamp = auditStamp(home);
  return {
    stamp: () => `${directoryStamp(home.cache)} ${callsStamp()}`,
    async read() {
      const files = listCacheFiles(home).sort((a, b) => b.lastUsed - a.lastUsed);
      const latest = await Promise.all(
        files.slice(0, LATEST_ENTRIES).map(async ({ path }) => {
          const label = await readLabel(path);
          return label ? [{ ...label, path }] : [];
        }),
      );
      return {
        entries: files.length,
        bytes: files.reduce((sum, { size }) => sum + size, 0),
        latest: latest.flat(),
      };
    },
  };
}
