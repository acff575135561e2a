import { statSync } from 'node:fs';
import {
  constants,
  DatabaseSync,
  type DatabaseSyncInstance,
  type StatementSyncInstance,
} from '@photostructure/sqlite';
import { Failure, messageOf } from '../../../contract/failure.ts';
import { formatCount } from '../../../contract/text.ts';
import { invalid } from '../../tool.ts';
import type { Param } from '../params.ts';
import { type Job, refusedWrite, sentence } from '../session.ts';
import { collect, type Table } from '../table.ts';
import { type Objection, objectionTo } from './authorizer.ts';

const LOCK_WAIT_MS = 5000;
/** Bounds the memory that one value can take. */
const MAX_VALUE_BYTES = 256 * 2 ** 20;
/** SQLite's primary result codes. */
const [READONLY, CANTOPEN, RANGE, NOTADB] = [8, 14, 25, 26];
const UNNAMED = 'Write each as ? or ?1, not as $1 or :name.';

export function runStatement(path: string, job: Job): Table {
  // Opening for writing would create it.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new Failure(
      'CONFIG',
      `There is no file at ${path}. Check databases.${job.database}.url.`,
    );
  }
  let objection: Objection | undefined;
  let db: DatabaseSyncInstance | undefined;
  try {
    db = new DatabaseSync(path, {
      readOnly: !job.write,
      defensive: true,
      timeout: LOCK_WAIT_MS,
      readBigInts: true,
      returnArrays: true,
      limits: { length: MAX_VALUE_BYTES },
    });
    // A read-only handle would still fill temporary tables.
    if (!job.write) db.exec('PRAGMA query_only = ON');
    db.setAuthorizer((action, subject, argument) => {
      const found = objectionTo(action, subject, argument, job.write);
      objection ??= found;
      return found ? constants.SQLITE_DENY : constants.SQLITE_OK;
    });
    return fetchRows(db, prepareOne(db, job), job);
  } catch (error) {
    throw error instanceof Failure ? error : explain(error, objection, job);
  } finally {
    db?.close();
  }
}

/**
 * SQLite compiles the first statement and ignores the rest, and binds NULL where a value is missing.
 * The library reports neither, but both show in SQLite's own copy of what it compiled.
 */
function prepareOne(db: DatabaseSyncInstance, { sql, params }: Job): StatementSyncInstance {
  const statement = db.prepare(sql);
  // Binds, and runs nothing.
  statement.iterate(...params.map(() => 0));
  const compiled = statement.expandedSQL ?? '';

  const pieces = sql.split(';');
  const length = compiled.endsWith(';') ? compiled.split(';').length - 1 : pieces.length;
  if (holdsStatement(db, pieces.slice(length).join(';'))) {
    throw invalid('sql holds more than one statement, so none was run. Send one for each call.');
  }
  if (compiled.split('NULL').length > pieces.slice(0, length).join(';').split('NULL').length) {
    const given = formatCount(params.length, 'value');
    throw invalid(`A placeholder has no value: params has ${given}. ${UNNAMED}`);
  }
  return statement;
}

function holdsStatement(db: DatabaseSyncInstance, text: string): boolean {
  try {
    db.prepare(text);
    return true;
  } catch (error) {
    return !isEmpty(error);
  }
}

const isEmpty = (error: unknown) => messageOf(error).includes('contains no statements');

function fetchRows(db: DatabaseSyncInstance, statement: StatementSyncInstance, job: Job): Table {
  const { table, add } = collect(job);
  table.columns = statement.columns().map(({ name }) => name);
  for (const row of statement.iterate(...job.params.map(bindable))) {
    // A write is committed by its last step.
    if (!add(row as unknown[]) && !job.write) break;
  }
  if (job.write) table.changes = Number((db.prepare('SELECT changes()').get() as [bigint])[0]);
  return table;
}

function bindable(param: Param) {
  if (Array.isArray(param)) return JSON.stringify(param);
  if (typeof param === 'string' && param.includes('\0')) {
    throw invalid('SQLite would cut a parameter at its NUL character. Give it as {"hex": …}.');
  }
  // The library binds a number past 32 bits as a float.
  return Number.isInteger(param) ? BigInt(param as number) : param;
}

function explain(error: unknown, objection: Objection | undefined, job: Job): Failure {
  const { database } = job;
  const said = sentence(messageOf(error));
  const { sqliteExtendedCode: code = 0 } = error as { sqliteExtendedCode?: number };
  if (objection === 'other file') {
    const message = `${database} refused to open another file, as ATTACH and VACUUM INTO do.`;
    return new Failure(
      'DENIED',
      `${message} Each file needs its own entry in the databases setting.`,
    );
  }
  if (objection === 'process') return new Failure('DENIED', `${database} never runs this pragma.`);
  // An extended code, such as READONLY_ROLLBACK, is about the file and not about the statement.
  if (!job.write && (objection === 'write' || code === READONLY)) return refusedWrite(job, said);
  if (isEmpty(error)) return invalid('sql holds no statement.');
  if (code === RANGE)
    return invalid(`params has more values than sql has ? placeholders. ${UNNAMED}`);
  if ([READONLY, CANTOPEN, NOTADB].includes(code & 0xff)) {
    const next =
      'Check that it is an unencrypted SQLite file, and that this user may use it and its folder. ' +
      'If a writer crashed, open it once for writing.';
    return new Failure('CONFIG', `The file of ${database} cannot be used: ${said} ${next}`);
  }
  return new Failure('FAILED', `${database} said: ${said}`);
}
