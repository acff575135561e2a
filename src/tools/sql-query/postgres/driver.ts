import { userInfo } from 'node:os';
import { Client, DatabaseError, escapeLiteral, type QueryResult } from 'pg';
import type { Server } from '../../../config/database-url.ts';
import { Failure, messageOf } from '../../../contract/failure.ts';
import { PRODUCT } from '../../../contract/product.ts';
import { notes } from '../../shape/show.ts';
import { connect, connectionLost, withinBytes } from '../server.ts';
import {
  type Driver,
  type Job,
  refusedRole,
  refusedWrite,
  type Session,
  sentence,
} from '../session.ts';
import { collect } from '../table.ts';
import { POWER_SQL, SCHEMA_SQL } from './catalog.ts';
import { fetchRows } from './rows.ts';

interface Facts {
  pid: number;
  power: string | null;
}

const READ_ONLY_TRANSACTION = '25006';
const NO_PASSWORD = 'it asks for a password, and none is set';

export const driver: Driver<Server> = {
  schemaSql: SCHEMA_SQL,
  async open(server, signal) {
    return sessionOn(await connectTo(server, signal), server);
  },
};

function connectTo(server: Server, signal: AbortSignal): Promise<Client> {
  const { host, port, socket, user = userInfo().username, database = user, options } = server;
  return connect(
    server,
    {
      attempt(tls) {
        // The library fills in what is left out from PG* variables and from ~/.pgpass.
        const client = new Client({
          host: socket ?? host,
          port,
          user,
          database,
          password: () => server.password ?? Promise.reject(new Error(NO_PASSWORD)),
          options,
          ssl: tls
            ? { ...tls, host, ...(!tls.verifyIdentity && { checkServerIdentity: () => undefined }) }
            : false,
          application_name: PRODUCT.name,
        });
        // A query in progress hears of an error too. An idle session fails at its next use.
        client.on('error', () => {});
        return { connection: client, ready: client.connect(), destroy: () => close(client) };
      },
      offersNoTls: (error) => messageOf(error).includes('does not support SSL'),
      isRefusal: (error) =>
        messageOf(error) === NO_PASSWORD ||
        (error instanceof DatabaseError && /^(28|3D|42)/.test(error.code ?? '')),
    },
    signal,
  );
}

function close(client: Client): void {
  void client.end();
  client.connection.stream.destroy();
}

function sessionOn(client: Client, server: Server): Session {
  let backend: number | undefined;

  /** Some writes get past a read-only transaction, such as those of large objects. */
  async function checkUnchanged(job: Job): Promise<void> {
    const { rowCount } = await client.query(
      'SELECT WHERE pg_catalog.txid_current_if_assigned() IS NOT NULL',
    );
    if (rowCount) throw refusedWrite(job, 'it made a change, which was rolled back');
  }

  return {
    async begin(job) {
      const setUp = [
        job.write ? 'BEGIN' : 'BEGIN READ ONLY',
        `SET LOCAL statement_timeout = ${job.backstopMs}`,
        'SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3',
        server.schema &&
          `SELECT pg_catalog.set_config('search_path', ${escapeLiteral(server.schema)}, true)`,
        // With this open, PREPARE TRANSACTION cannot leave the transaction behind in the server.
        !job.write && 'DECLARE toolgate CURSOR WITH HOLD FOR SELECT',
        // After its first query, a transaction can no longer be made writable.
        `SELECT pg_catalog.pg_backend_pid() AS pid, (${job.allowPrivileged ? 'NULL' : POWER_SQL}) AS power`,
      ];
      const results = await client.query(setUp.filter(Boolean).join(';')).catch((error) => {
        throw explain(error, job);
      });
      // Several statements give a result each, which the library's types leave out.
      const facts = (results as unknown as QueryResult<Facts>[]).at(-1)?.rows[0];
      if (facts?.power !== null) throw refusedRole(job, facts?.power ?? 'unknown rights');
      backend = facts.pid;
    },
    async run(job) {
      const collector = collect(job);
      try {
        const fetching = fetchRows(client, job, collector);
        const outcome = await withinBytes(client.connection.stream, job, collector.table, fetching);
        if (job.write) await client.query('COMMIT');
        else if (!outcome.running) await checkUnchanged(job);
        return outcome;
      } catch (error) {
        throw explain(error, job);
      }
    },
    async reset() {
      await client.query('ROLLBACK');
      await client.query('DISCARD ALL');
    },
    async stop(signal) {
      const other = await connectTo(server, signal);
      signal.addEventListener('abort', () => close(other));
      // A statement can catch a mere cancel.
      await other
        .query('SELECT pg_catalog.pg_terminate_backend($1)', [backend])
        .finally(() => close(other));
    },
    close: () => close(client),
  };
}

function explain(error: unknown, job: Job): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof DatabaseError) || error.severity === 'FATAL')
    return connectionLost(job, error);
  const { code, message, position, detail, hint } = error;
  if (code === READ_ONLY_TRANSACTION && !job.write) return refusedWrite(job, message);
  const where = position ? `, at character ${position}` : '';
  const said = notes(
    ...[`${message} (${code}${where})`, detail, hint].map((text) => text && sentence(text)),
  );
  return new Failure('FAILED', `${job.database} said: ${said}`);
}
