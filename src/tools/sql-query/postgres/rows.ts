import type { Client, Connection, CustomTypesConfig, QueryResult } from 'pg';
import Cursor from 'pg-cursor';
import { invalid } from '../../tool.ts';
import type { Job } from '../session.ts';
import type { Collector } from '../table.ts';

const BATCH_ROWS = 1000;
const CHANGING = new Set(['INSERT', 'UPDATE', 'DELETE', 'MERGE']);

/** By type id. Any other type stays the server's own text, which is exact. */
const PARSERS: Record<number, (text: string) => unknown> = {
  16: (bool) => bool === 't',
  17: (bytea) => Buffer.from(bytea.slice(2), 'hex'),
  20: BigInt,
  21: Number,
  23: Number,
  26: Number,
  700: Number,
  701: Number,
};
const types = { getTypeParser: (id: number) => PARSERS[id] ?? String } as CustomTypesConfig;

/** The client hands COPY's messages to the running query, and a plain cursor would throw. */
class CopylessCursor extends Cursor<unknown[]> {
  handleCopyData(): void {}

  handleCopyInResponse(connection: Connection & { sendCopyFail(why: string): void }): void {
    connection.sendCopyFail('there is no input. Use INSERT');
  }
}

/** A cursor uses the extended protocol, in which the server takes only one statement. */
export async function fetchRows(client: Client, job: Job, { table, add }: Collector) {
  const cursor = client.query(new CopylessCursor(job.sql, job.params, { rowMode: 'array', types }));
  // Each row is taken as it comes, so those before an oversized one are kept.
  cursor.on('row', add);
  const describe = ({ fields }: QueryResult) => (table.columns = fields.map(({ name }) => name));
  client.connection.once('rowDescription', describe);

  let fetched = 0;
  let last: QueryResult;
  do {
    const count = job.write ? BATCH_ROWS : Math.min(BATCH_ROWS, job.maxRows + 1 - fetched);
    last = await new Promise((resolve, reject) =>
      cursor.read(count, (error, _rows, result) => (error ? reject(error) : resolve(result))),
    );
    fetched += last.rows.length;
    // A write is read to its end, since rows that are not fetched have no effect.
  } while (!last.command && last.rows.length > 0 && (job.write || !table.cut));
  await cursor.close();
  client.connection.off('rowDescription', describe);

  if (!last.command && fetched === 0) throw invalid('sql holds no statement.');
  if (last.command === 'COPY') table.note = 'COPY gives no rows here. Use SELECT.';
  // With RETURNING, the server counts only the last batch.
  if (job.write && CHANGING.has(last.command)) table.changes = fetched || Number(last.rowCount);
  return { table };
}
