import { setImmediate as nextTurn } from 'node:timers/promises';
import { type CacheFile, type CacheLabel, cacheFiles, readLabel } from '../../store/cache/files.ts';
import type { Home } from '../../store/home.ts';
import { stampOf } from '../../store/stamp.ts';
import type { Source } from './feed.ts';
import { auditStamp } from './recent-calls.ts';

export interface CacheContents {
  entries: number;
  bytes: number;
  /** The entries stored last, newest first. */
  latest: (CacheLabel & { path: string })[];
  hasMore: boolean;
}

const FILES_PER_TURN = 200;

export function cacheContents(home: Home, listed: number): Source<CacheContents> {
  // Replacing an entry leaves the top directory as it was, but only a call does that.
  const callsStamp = auditStamp(home);
  return {
    stamp: () => `${stampOf(home.cache)} ${callsStamp()}`,
    async read() {
      const files: CacheFile[] = [];
      for (const file of cacheFiles(home))
        if (files.push(file) % FILES_PER_TURN === 0) await nextTurn();

      const latest: CacheContents['latest'] = [];
      for (const { path } of files.sort((a, b) => b.written - a.written).slice(0, listed)) {
        const label = await readLabel(path);
        if (label) latest.push({ ...label, path });
      }
      return {
        entries: files.length,
        bytes: files.reduce((sum, { size }) => sum + size, 0),
        latest,
        hasMore: files.length > listed,
      };
    },
  };
}
