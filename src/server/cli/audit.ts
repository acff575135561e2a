import { newestCalls } from '../../store/audit/reader.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { Home } from '../../store/home.ts';
import { print, printTable } from './terminal.ts';

const TABLE_LIMIT = 50;

/** Prints the latest calls of every client, oldest first. */
export async function audit(
  home: Home,
  options: { json?: boolean; limit?: number },
): Promise<void> {
  if (options.json) {
    for (const line of await latest(home, options.limit ?? Infinity, JSON.stringify))
      await print(line);
    return;
  }
  const rows = await latest(home, options.limit ?? TABLE_LIMIT, toRow);
  if (rows.length === 0) return print(`No calls are recorded in ${home.root}.`);
  await printTable([['TIME', 'CLIENT', 'TOOL', 'STATUS', 'MS', 'CACHE', 'DETAIL'], ...rows]);
}

async function latest<T>(
  home: Home,
  limit: number,
  format: (call: AuditedCall) => T,
): Promise<T[]> {
  const items: T[] = [];
  for await (const call of newestCalls(home)) if (items.push(format(call)) >= limit) break;
  return items.reverse();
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
