import { exportText } from '../../store/audit/export.ts';
import { type AuditFilter, isFiltering } from '../../store/audit/filter.ts';
import { newestCalls, oldestCalls } from '../../store/audit/reader.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { Home } from '../../store/home.ts';
import { print, printTable } from './terminal.ts';

export interface AuditOptions extends AuditFilter {
  json?: boolean;
  csv?: boolean;
  limit?: number;
}

const TABLE_LIMIT = 50;

/** Prints the calls of every client, oldest first. */
export async function audit(home: Home, options: AuditOptions): Promise<void> {
  const { json, csv, limit, ...filter } = options;
  if (json || csv) {
    const calls = limit ? await latest(home, filter, limit) : oldestCalls(home, filter);
    for await (const lines of exportText(calls, csv ? 'csv' : 'jsonl'))
      await print(lines.slice(0, -1));
    return;
  }
  const rows = (await latest(home, filter, limit ?? TABLE_LIMIT)).map(toRow);
  if (rows.length === 0)
    return print(`No calls ${isFiltering(filter) ? 'match' : 'are recorded'} in ${home.root}.`);
  await printTable([['TIME', 'CLIENT', 'TOOL', 'STATUS', 'MS', 'CACHE', 'DETAIL'], ...rows]);
}

async function latest(home: Home, filter: AuditFilter, limit: number): Promise<AuditedCall[]> {
  const calls: AuditedCall[] = [];
  for await (const call of newestCalls(home, filter)) if (calls.push(call) >= limit) break;
  return calls.reverse();
}

function toRow({
  time,
  client,
  tool_name,
  status,
  duration_ms,
  cache,
  target,
  summary,
}: AuditedCall) {
  const detail = status === 'OK' && target ? `${target}  ${summary}` : summary;
  return [
    time,
    client,
    tool_name,
    status,
    duration_ms?.toFixed(1) ?? '',
    cache ?? '',
    detail ?? '',
  ];
}
