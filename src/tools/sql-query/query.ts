import { type Engine, type Location, parseDatabaseUrl } from '../../config/database-url.ts';
import { Failure } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import { suggestName } from '../../schema/nearest.ts';
import { invalid, type ToolContext } from '../tool.ts';
import { execute } from './execute.ts';
import type { Param } from './params.ts';
import { refusePitfalls } from './pitfalls.ts';
import { openPool } from './pool.ts';
import { present } from './present.ts';
import { type Driver, denied, type Job } from './session.ts';

interface Request {
  database: string;
  /** Absent for a listing of the schema. */
  sql?: string;
  params: Param[];
  write: boolean;
  timeout?: number;
}

const DRIVERS: Record<Engine, () => Promise<{ driver: Driver }>> = {
  sqlite: lazy(() => import('./sqlite/driver.ts')),
  postgres: lazy(() => import('./postgres/driver.ts')),
  mysql: lazy(() => import('./mysql/driver.ts')),
};

/** A low `maxRows` is meant for data, and must not hide tables. */
const MAX_SCHEMA_ROWS = 100_000;
/** The call's own deadline is to pass first. */
const BACKSTOP_MARGIN_MS = 1000;

export async function query(
  { database, sql, params, write, timeout }: Request,
  context: ToolContext,
) {
  const { config } = context;
  const setting = settingOf(database, context);
  const { allowWrites = false, allowPrivileged = false } = setting;
  try {
    if (write && !allowWrites) {
      const message = `${database} is read-only. The user can set databases.${database}.allowWrites.`;
      throw denied(database, 'allowWrites', message);
    }
    const location: Location = parseDatabaseUrl(setting.url);
    if (setting.secret && location.engine !== 'sqlite') {
      location.password = await context.secret(setting.secret);
    }
    const { driver } = await DRIVERS[location.engine]();
    const job: Job = {
      database,
      sql: sql ?? driver.schemaSql,
      params,
      write,
      allowWrites,
      allowPrivileged,
      maxRows: sql ? setting.maxRows : MAX_SCHEMA_ROWS,
      maxBytes: Math.ceil(config.results.maxMegabytes * 2 ** 20),
      backstopMs: Math.ceil((timeout ?? config.timeout) * 1000) + BACKSTOP_MARGIN_MS,
    };
    refusePitfalls(job, location.engine);
    const pool = context.shared(openPool);
    const table = await execute({ driver, location, job, pool, signal: context.signal });
    return await present(table, job, context);
  } catch (error) {
    const rule = error instanceof Failure && error.details.rule;
    if (typeof rule === 'string') context.note({ verdict: 'deny', rule });
    throw error;
  }
}

function settingOf(name: string, { config: { databases } }: ToolContext) {
  const names = Object.keys(databases);
  const setting = names.includes(name) && databases[name];
  if (setting) return setting;
  if (names.length > 0) throw invalid(`database is not known. ${suggestName(name, names)}`);
  throw new Failure(
    'CONFIG',
    'There are no databases. The user can add one to the databases setting.',
  );
}
