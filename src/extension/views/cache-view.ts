import type { Config } from '../../config/schema.ts';
import {
  dotted,
  formatBytes,
  formatCount,
  formatDuration,
  formatTime,
} from '../../contract/text.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { isAlive } from '../../store/home.ts';
import type { CacheContents } from '../activity/cache-contents.ts';
import { hitCounter, savingsOf } from '../activity/cache-use.ts';
import type { Reading } from '../activity/feed.ts';
import { cacheFigures } from '../activity/figures.ts';
import { type Content, coverage, type Row, unreadable } from './row.ts';

export const PAGE_OF_ENTRIES = 20;

export function cacheContent(
  contents: Reading<CacheContents>,
  calls: readonly AuditedCall[],
  settings: Config['cache'] | undefined,
): Content | undefined {
  if (contents.kind === 'loading') return undefined;
  const description = dotted(settings?.enabled === false && 'off', coverage(calls));
  if (contents.kind === 'unreadable')
    return { rows: [unreadable('the cache', contents.reason)], description };
  if (contents.data.entries === 0 && cacheFigures(calls).lookups === 0)
    return { rows: [], description };
  const rows = [hitRateRow(calls), savedRow(calls), entriesRow(contents.data, calls, settings)];
  return { rows, description };
}

function hitRateRow(calls: readonly AuditedCall[]): Row {
  const { hits, lookups } = cacheFigures(calls);
  return {
    id: 'hit rate',
    label: 'Hit rate',
    description:
      lookups > 0
        ? `${Math.round((100 * hits) / lookups)}% · ${hits} of ${formatCount(lookups, 'lookup')}`
        : 'no lookups yet',
    tooltip: ['Of the requests that the cache could have answered, the share that it did.'],
    icon: { name: 'zap' },
  };
}

function savedRow(calls: readonly AuditedCall[]): Row {
  const { requests, ms } = savingsOf(calls);
  return {
    id: 'saved',
    label: 'Saved',
    description: dotted(formatCount(requests, 'request'), ms > 0 && `about ${formatDuration(ms)}`),
    tooltip: ['Requests that were never sent, and how much longer fetching the same URLs took.'],
    icon: { name: 'watch' },
  };
}

function entriesRow(
  { entries, bytes, latest, hasMore }: CacheContents,
  calls: readonly AuditedCall[],
  settings: Config['cache'] | undefined,
): Row {
  const hitsOn = hitCounter(calls);
  const knownSince = coverage(calls) ? Date.parse(calls.at(-1)?.time ?? '') : 0;
  const children = latest.map((entry) => {
    const hits = hitsOn(entry);
    return entryRow(
      entry,
      entry.storedAt < knownSince ? `${hits}+ hits` : formatCount(hits, 'hit'),
    );
  });
  if (hasMore) {
    const icon = { name: 'ellipsis' };
    children.push({ id: 'more', label: 'Show more', icon, command: 'toolgate.showMoreEntries' });
  }
  const room = settings ? ` of ${formatBytes(settings.diskMegabytes * 2 ** 20)}` : '';
  return {
    id: 'entries',
    label: 'Entries',
    description: dotted(entries.toLocaleString('en'), formatBytes(bytes) + room),
    icon: { name: 'database' },
    children,
  };
}

function entryRow(entry: CacheContents['latest'][number], hits: string): Row {
  const { path, url, status, bytes, storedAt, freshUntil, heldBy } = entry;
  const now = Date.now();
  const isLost = heldBy !== undefined && !isAlive(heldBy);
  const lapse = isLost ? 'lost' : freshUntil <= now && 'stale';
  return {
    id: path,
    label: url.replace(/^https?:\/\//, ''),
    description: dotted(hits, formatAge(now - storedAt), lapse, formatBytes(bytes)),
    tooltip: [
      url,
      `Status ${status}, stored ${formatTime(storedAt)}, fresh until ${formatTime(freshUntil)}`,
      heldBy !== undefined &&
        `Held only in the memory of process ${heldBy}${isLost ? ', which has ended' : ''}`,
    ],
    icon: { name: heldBy === undefined ? 'globe' : 'lock', tone: lapse ? 'muted' : undefined },
    context: 'entry',
    subject: { kind: 'entry', path },
  };
}

function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${formatCount(Math.floor(hours / 24), 'day')} old`;
  if (hours >= 1) return `${hours} h old`;
  return minutes >= 1 ? `${minutes} min old` : 'just now';
}
