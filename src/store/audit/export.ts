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

/** One write for each line would take longer than making the lines. */
const BATCH_CHARACTERS = 64 * 1024;

/** The text of an export, in pieces of whole lines. */
export async function* exportText(
  calls: AsyncIterable<AuditedCall> | Iterable<AuditedCall>,
  format: ExportFormat,
  newline = '\n',
): AsyncGenerator<string> {
  let batch = format === 'csv' ? COLUMNS.join() + newline : '';
  for await (const call of calls) {
    batch += (format === 'csv' ? csvRow(call) : JSON.stringify(call)) + newline;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  if (batch) yield batch;
}

function csvRow(call: AuditedCall): string {
  return COLUMNS.map((name) => csvCell(call[name])).join();
}

function csvCell(value: unknown): string {
  if (value == null) return '';
  if (typeof value === 'number') return String(value);
  const text = oneLine(typeof value === 'string' ? value : JSON.stringify(value), Infinity);
  return `"${text.replace(FORMULA_START, "$1'").replaceAll('"', '""')}"`;
}
