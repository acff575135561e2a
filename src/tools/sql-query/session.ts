import type { Location } from '../../config/database-url.ts';
import { Failure } from '../../contract/failure.ts';
import { clip } from '../shape/page.ts';
import type { Param } from './params.ts';
import type { Limits, Table } from './table.ts';

const MAX_SAID_BYTES = 2000;

/** One statement, and what it may do. */
export interface Job extends Limits {
  /** The database's name in the settings. */
  database: string;
  sql: string;
  params: Param[];
  write: boolean;
  allowWrites: boolean;
  allowPrivileged: boolean;
  /** When a server is to give up by itself, in case this process dies first. */
  backstopMs: number;
}

/** A connection, which serves one job at a time. After any error it is closed. */
export interface Session {
  /** Has no effect on the data, so it may be tried again on another session. */
  begin(job: Job): Promise<void>;
  /** `running` if the database is still producing rows that nobody will read. */
  run(job: Job): Promise<{ table: Table; running?: boolean }>;
  /** Forgets all that the job did to the session. */
  reset(): Promise<void>;
  /** Ends the running statement in the database. */
  stop(signal: AbortSignal): Promise<void>;
  close(): void;
}

export interface Driver<Where extends Location = Location> {
  /** Gives `name`, `type` and `definition` for each table and view. */
  schemaSql: string;
  open(where: Where, signal: AbortSignal): Promise<Session>;
}

/** `said` is the database's own sentence. */
export function refusedWrite({ database, allowWrites }: Job, said: string): Failure {
  const next = allowWrites
    ? 'This call is read-only. To make a change, pass write: true.'
    : `It is read-only. The user can set databases.${database}.allowWrites.`;
  return denied(
    database,
    'allowWrites',
    `${database} refused the statement: ${sentence(said)} ${next}`,
  );
}

export function refusedRole({ database }: Job, power: string): Failure {
  const message =
    `The role that ${database} connects as has ${power}, which can reach the server's files or ` +
    'run programs there, even in a read-only transaction. The user can give it a role with ' +
    `fewer rights, or set databases.${database}.allowPrivileged.`;
  return denied(database, 'allowPrivileged', message);
}

export function denied(database: string, setting: string, message: string): Failure {
  return new Failure('DENIED', message, { rule: `databases.${database}.${setting}` });
}

/** What a database said. It may quote a value of any size. */
export function sentence(said: string): string {
  const text = clip(said, MAX_SAID_BYTES);
  return /[.?!…]$/.test(text) ? text : `${text}.`;
}
