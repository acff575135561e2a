import {
  dotted,
  formatCount,
  formatDuration,
  formatTime,
  inert,
  oneLine,
} from '../../contract/text.ts';
import { type AuditFilter, isFiltering } from '../../store/audit/filter.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { liftableTarget } from '../activity/allow.ts';
import type { Reading } from '../activity/feed.ts';
import { type Standing, standingOf } from '../activity/figures.ts';
import { requestedUrl } from '../activity/recorded.ts';
import type { Found } from '../activity/search.ts';
import { type Content, coverage, type Icon, type Row, unreadable } from './row.ts';

/** Rows are redrawn while calls come, so only this many are listed until the user asks for more. */
export const PAGE_OF_CALLS = 50;

const ICONS: Record<Standing, Icon> = {
  running: { name: 'loading~spin' },
  ok: { name: 'check', tone: 'good' },
  refused: { name: 'circle-slash', tone: 'warning' },
  cancelled: { name: 'close', tone: 'muted' },
  error: { name: 'error', tone: 'bad' },
};

export function auditContent(
  reading: Reading<readonly AuditedCall[]>,
  shown: number,
): Content | undefined {
  if (reading.kind === 'loading') return undefined;
  if (reading.kind === 'unreadable') return { rows: [unreadable('the audit log', reading.reason)] };

  const calls = reading.data;
  const total = calls.length > 0 ? formatCount(calls.length, 'call') : undefined;
  const rows = callRows(calls, shown, coverage(calls) !== undefined);
  return { rows, description: coverage(calls) ?? total };
}

/** With no match there are no rows, so that the editor shows its welcome, and the title has the filter. */
export function filteredContent(
  reading: Reading<Found>,
  filter: AuditFilter,
  shown: number,
): Content {
  const label = describeFilter(filter);
  const heading: Row = {
    id: 'filter',
    label,
    tooltip: [`Filter: ${label}`],
    icon: { name: 'filter-filled' },
    context: 'filter',
    command: isFiltering({ ...filter, text: '' }) ? 'toolgate.filterAudit' : 'toolgate.searchAudit',
  };
  if (reading.kind === 'loading') return { rows: [heading], description: 'searching' };
  if (reading.kind === 'unreadable')
    return { rows: [heading, unreadable('the audit log', reading.reason)] };

  const { calls, matches, searched, progress } = reading.data;
  if (matches === 0 && progress === 1) return { rows: [], description: inert(label) };
  return {
    rows: [heading, ...callRows(calls, shown, matches > calls.length)],
    description:
      progress < 1
        ? `searching, ${Math.floor(100 * progress)}%`
        : `${matches.toLocaleString('en')} of ${formatCount(searched, 'call')}`,
  };
}

function describeFilter({ client, tool, status, text = '' }: AuditFilter): string {
  const lists = [status, tool, client].map((names) => names?.join(' or '));
  return oneLine(dotted(text.trim() && `"${text.trim()}"`, ...lists));
}

function callRows(calls: readonly AuditedCall[], shown: number, hasOlder: boolean): Row[] {
  const rows = calls.slice(0, shown).map(callRow);
  if (calls.length > shown) {
    const icon = { name: 'ellipsis' };
    rows.push({ id: 'older', label: 'Show older calls', icon, command: 'toolgate.showOlderCalls' });
  } else if (hasOlder) {
    const label = 'For older calls, search or export';
    rows.push({ id: 'end', label, icon: { name: 'search' }, command: 'toolgate.searchAudit' });
  }
  return rows;
}

function callRow(call: AuditedCall): Row {
  const duration = call.duration_ms !== null && formatDuration(call.duration_ms);
  const client = oneLine(call.client, 40);
  // A query, a command or a workflow has no target to tell it from the next.
  const what = call.target
    ? shortTarget(call.target, call.access)
    : call.status === 'OK' && call.summary;
  return {
    id: call.request_id,
    label: oneLine(call.tool_name, 64),
    description: dotted(
      call.status !== 'OK' && call.status,
      client,
      call.cache === 'hit' && 'cache hit',
      what && oneLine(what, 80),
      duration,
      formatTime(call.time),
    ),
    tooltip: [
      dotted(call.tool_name, call.status, duration),
      call.target,
      call.summary,
      `${client} at ${formatTime(call.time)}`,
    ],
    icon: ICONS[standingOf(call)],
    context: `call${requestedUrl(call) ? ':http' : ''}${liftableTarget(call) ? ':liftable' : ''}`,
    command: 'toolgate.openCall',
    subject: { kind: 'call', call },
  };
}

/** A row is cut at its end, which in a file's path is the part that tells. */
function shortTarget(target: string, access?: string): string {
  return access === 'read'
    ? target.split(/[\\/]/).slice(-2).join('/')
    : target.replace(/^\w+:\/\//, '');
}
