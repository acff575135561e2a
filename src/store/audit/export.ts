import { oneLine } from '../../contract/text.ts';
import type { AuditedCall } from './record.ts';

export type ExportFormat = 'jsonl' | 'csv';

const COLUMNS = [
  'time',
  'request_id',
  'parent_id',
  'client',
  'tool_name',
  'status',
  'duration_ms',
  'access',
  'target',
  'addresses',
  'verdict',
  'rule',
  'reason',
  'remedy',
  'approval',
  'waited_ms',
  'cache',
  'secret',
  'summary',
  'arguments',
  'pid',
] as const satisfies (keyof AuditedCall)[];

/**
 * Where a spreadsheet could see a formula begin. One that is set to split at semicolons starts a
 * cell after each, whatever the quotes.
 */
const FORMULA_START = /(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

/** A line for each call, with no line ending. */
export async function* exportLines(
  calls: AsyncIterable<AuditedCall> | Iterable<AuditedCall>,
  format: ExportFormat,
): AsyncGenerator<string> {
  if (format === 'csv') yield COLUMNS.join();
  for await (const call of calls)
    yield format === 'csv'
      ? COLUMNS.map((name) => csvCell(call[name])).join()
      : JSON.stringify(call);
}

function csvCell(value: unknown): string {
  if (value == null) return '';
  if (typeof value === 'number') return String(value);
  const text = oneLine(typeof value === 'string' ? value : JSON.stringify(value), Infinity);
  return `"${text.replace(FORMULA_START, "$1'").replaceAll('"', '""')}"`;
}
