import type { Config } from '../../config/schema.ts';
import { dotted, formatBytes, formatCount, formatTime } from '../../contract/text.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { CacheContents } from '../activity/cache-contents.ts';
import type { Reading } from '../activity/feed.ts';
import { cacheFigures } from '../activity/figures.ts';
import { type Content, coverage, type Row, unreadable } from './row.ts';

export function cacheContent(
  contents: Reading<CacheContents>,
  calls: readonly AuditedCall[],
  settings: Config['cache'] | undefined,
): Content | undefined {
  if (contents.kind === 'loading') return undefined;
  const rest =
    contents.kind === 'ready'
      ? contentsRows(contents.data, settings)
      : [unreadable('the cache', contents.reason)];
  return {
    rows: [hitRateRow(calls), ...rest],
    description: dotted(settings?.enabled === false && 'off', coverage(calls)),
  };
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

function contentsRows(
  { entries, bytes, latest }: CacheContents,
  settings: Config['cache'] | undefined,
): Row[] {
  const room = settings ? ` of ${formatBytes(settings.diskMegabytes * 2 ** 20)}` : '';
  return [
    {
      id: 'size',
      label: 'Size',
      description: formatBytes(bytes) + room,
      icon: { name: 'database' },
    },
    {
      id: 'entries',
      label: 'Entries',
      description: dotted(
        entries.toLocaleString('en'),
        entries > latest.length && `latest ${latest.length} listed`,
      ),
      icon: { name: 'files' },
      children: latest.map(entryRow),
    },
  ];
}

function entryRow(entry: CacheContents['latest'][number]): Row {
  return {
    id: entry.path,
    label: entry.url.replace(/^https?:\/\//, ''),
    description: dotted(`${entry.status}`, formatBytes(entry.bytes)),
    tooltip: [
      entry.url,
      `Stored ${formatTime(entry.storedAt)}, fresh until ${formatTime(entry.freshUntil)}`,
      entry.heldBy !== undefined && `Held only in the memory of process ${entry.heldBy}`,
    ],
    icon: { name: entry.heldBy === undefined ? 'globe' : 'lock' },
  };
}
