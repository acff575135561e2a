import { messageOf } from '../../contract/failure.ts';
import { dotted, formatBytes, formatCount } from '../../contract/text.ts';
import { weigh } from '../shape/page.ts';
import { notes, replyRoom } from '../shape/show.ts';
import { keep, textOf } from '../shape/text.ts';
import type { ToolContext } from '../tool.ts';
import type { Job } from './session.ts';
import type { Table } from './table.ts';

/** For the handle, the offset and the note about them. */
const MORE_BYTES = 300;
const MORE =
  'For the other rows, call read_result with this handle and offset = next_offset, or with a ' +
  'select like $.rows[*][0].';
const BETWEEN_ROWS = ',\n';

/** The rows that fit a reply. If that is not all of them, the whole table goes behind a handle. */
export async function present(table: Table, job: Job, context: ToolContext) {
  const { columns, rows, cut, changes } = table;
  const note = notes(table.note, cut && whyCut(cut, job));
  const whole = { columns, rows: [], row_count: rows.length, truncated: !!cut, changes, note };
  const room = replyRoom(context.config) - weigh(whole);
  const fits = countWithin(rows, room) === rows.length;
  const shown = fits ? rows : rows.slice(0, countWithin(rows, room - MORE_BYTES));

  const more = fits ? {} : await store(table, shown, context);
  return {
    output: {
      ...whole,
      rows: shown.map((row) => JSON.parse(row) as unknown[]),
      truncated: whole.truncated || !fits,
      ...more,
      note: notes(note, more.note),
    },
    summary: dotted(
      job.database,
      formatCount(rows.length, 'row'),
      cut && 'cut',
      changes !== undefined && `${changes} changed`,
    ),
  };
}

function whyCut(limit: NonNullable<Table['cut']>, { database, maxRows, maxBytes }: Job): string {
  return limit === 'maxRows'
    ? `There are more rows than databases.${database}.maxRows (${maxRows}). Narrow the query, or page with LIMIT and OFFSET.`
    : `The next row would pass results.maxMegabytes (${formatBytes(maxBytes)}). Select less, or a part of each long value.`;
}

function countWithin(rows: string[], room: number): number {
  const over = rows.findIndex((row) => (room -= Buffer.byteLength(row) + 1) < 0);
  return over < 0 ? rows.length : over;
}

async function store(
  { columns, rows }: Table,
  shown: string[],
  context: ToolContext,
): Promise<{ handle?: string; next_offset?: number; note?: string }> {
  const head = `{"columns":${JSON.stringify(columns)},"rows":[\n`;
  const next_offset = Buffer.byteLength(head + [...shown, ''].join(BETWEEN_ROWS));
  // The statement has had its effect, so a full disk must not hide its outcome.
  return keep(textOf(`${head}${rows.join(BETWEEN_ROWS)}\n]}`), context).then(
    (handle) => ({ handle, next_offset, note: MORE }),
    (error) => ({ note: `The other rows could not be stored: ${messageOf(error)}.` }),
  );
}
