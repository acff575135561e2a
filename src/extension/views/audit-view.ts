import { dotted, formatCount, formatDuration, formatTime, oneLine } from '../../contract/text.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { Reading } from '../activity/feed.ts';
import { type Standing, standingOf } from '../activity/figures.ts';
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
  const rows = calls.slice(0, shown).map(callRow);
  if (calls.length > shown) {
    const icon = { name: 'ellipsis' };
    rows.push({ id: 'older', label: 'Show older calls', icon, command: 'toolgate.showOlderCalls' });
  } else if (coverage(calls)) {
    rows.push({ id: 'end', label: 'For older calls, run toolgate audit', icon: { name: 'info' } });
  }
  const total = calls.length > 0 ? formatCount(calls.length, 'call') : undefined;
  return { rows, description: coverage(calls) ?? total };
}

function callRow(call: AuditedCall): Row {
  const duration = call.duration_ms !== null && formatDuration(call.duration_ms);
  const client = oneLine(call.client, 40);
  return {
    id: call.request_id,
    label: oneLine(call.tool_name, 64),
    description: dotted(
      call.status !== 'OK' && call.status,
      client,
      call.cache === 'hit' && 'cache hit',
      call.target && oneLine(call.target.replace(/^\w+:\/\//, ''), 80),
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
    context: 'call',
    command: 'toolgate.openCall',
    subject: { kind: 'call', call },
  };
}
