import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import type { Duplex } from 'node:stream';
import mysql, { type Connection, type FieldPacket, type OkPacket, type QueryError } from 'mysql2';
import type { Server } from '../../../config/database-url.ts';
import { codeOf, Failure } from '../../../contract/failure.ts';
import { formatCount } from '../../../contract/text.ts';
import { fixedAddresses } from '../../../policy/address.ts';
import { invalid } from '../../tool.ts';
import { connect, connectionLost, withinBytes } from '../server.ts';
import {
  type Driver,
  type Job,
  refusedRole,
  refusedWrite,
  type Session,
  sentence,
} from '../session.ts';
import { type Collector, collect } from '../table.ts';
import { powerIn, rolesIn, SCHEMA_SQL } from './catalog.ts';
import { bindable, exactly } from './values.ts';

/** A write in a read-only transaction; a commit, stated or implied, in an XA one. */
const REFUSALS: Record<number, string | undefined> = {
  1792: 'it cannot run in a read-only transaction',
  1399: 'it would end the read-only transaction',
};

export const driver: Driver<Server> = {
  schemaSql: SCHEMA_SQL,
  async open(server, signal) {
    return sessionOn(await connectTo(server, signal), server);
  },
};

/** The socket, which is replaced when TLS starts. The library's types leave it out. */
const streamOf = (connection: Connection) => (connection as Connection & { stream: Duplex }).stream;

function connectTo(server: Server, signal: AbortSignal): Promise<Connection> {
  const { host, port, socket, user = userInfo().username, password, database } = server;
  return connect(
    server,
    {
      attempt(ssl) {
        const connection = mysql.createConnection({
          host,
          port,
          socketPath: socket,
          user,
          password,
          database,
          ssl,
          // With this flag, LOAD DATA LOCAL would ask for a file of this machine.
          flags: ['-LOCAL_FILES'],
          // On loopback, nobody stands between who could swap the key.
          allowPublicKeyRetrieval:
            server.fetchKey || fixedAddresses(host)?.[0]?.class === 'loopback',
          connectTimeout: 0,
          rowsAsArray: true,
          supportBigNumbers: true,
          bigNumberStrings: true,
          dateStrings: true,
          jsonStrings: true,
        });
        // The library names no host to TLS for an IP address, and Node would check for "localhost".
        Object.assign(streamOf(connection), { _host: host });
        // A query in progress hears of an error too. An idle session fails at its next use.
        connection.on('error', () => {});
        return { connection, ready: once(connection, 'connect'), destroy: () => close(connection) };
      },
      offersNoTls: (error) => codeOf(error) === 'HANDSHAKE_NO_SSL_SUPPORT',
      isRefusal: (error) => /^(28|42)/.test((error as QueryError).sqlState ?? ''),
    },
    signal,
  );
}

function close(connection: Connection): void {
  connection.end(() => {});
  connection.destroy();
  streamOf(connection).destroy();
}

function sessionOn(connection: Connection, server: Server): Session {
  const send = async (sql: string) => (await connection.promise().query(sql))[0] as unknown[][];
  const grants = async () => (await send('SHOW GRANTS')).map(([line]) => String(line));
  // COM_RESET_CONNECTION would keep the current database and role.
  const reset = () => connection.promise().changeUser({});

  async function powerOfAccount(): Promise<string | undefined> {
    const lines = await grants();
    const roles = new Set(rolesIn(lines));
    for (const role of roles) {
      await send(`SET ROLE ${role}`);
      lines.push(...(await grants()));
    }
    if (roles.size > 0) await reset();
    return powerIn(lines);
  }

  async function begin(job: Job): Promise<void> {
    const power = !job.allowPrivileged && (await powerOfAccount());
    if (power) throw refusedRole(job, power);
    const settings = [
      'group_concat_max_len = 1048576',
      // Rows that are not fetched have no effect, so a write is read to its end.
      job.write ? '' : `, sql_select_limit = ${job.maxRows + 1}`,
      // MariaDB runs the first comment and skips the second. MySQL does the reverse.
      `/*M! , max_statement_time = ${job.backstopMs / 1000} */`,
      `/*!50708 , max_execution_time = ${job.backstopMs} */`,
    ];
    await send(`SET SESSION ${settings.join(' ')}`);
    if (job.write) {
      await send('START TRANSACTION');
      return;
    }
    await send('SET SESSION TRANSACTION READ ONLY');
    // One statement can commit a plain transaction, lift the mode and write: a compound one, a
    // procedure, or DDL under SET STATEMENT. An XA transaction ends only for who knows its name.
    await send(`XA START '${randomUUID()}'`);
  }

  return {
    begin: (job) =>
      begin(job).catch((error) => {
        throw explain(error, job);
      }),
    async run(job) {
      const collector = collect(job);
      try {
        const fetching = fetchRows(connection, job, collector);
        const outcome = await withinBytes(streamOf(connection), job, collector.table, fetching);
        if (job.write) await send('COMMIT');
        return outcome;
      } catch (error) {
        throw explain(error, job);
      }
    },
    reset,
    async stop(signal) {
      const other = await connectTo(server, signal);
      signal.addEventListener('abort', () => close(other));
      await other
        .promise()
        .query(`KILL ${connection.threadId}`)
        .finally(() => close(other));
    },
    close: () => close(connection),
  };
}

/** A prepared statement is one statement, and its values never become SQL text. */
function fetchRows(
  connection: Connection,
  job: Job,
  { table, add }: Collector,
): ReturnType<Session['run']> {
  return new Promise((resolve, reject) => {
    connection.once('error', reject).prepare(job.sql, (error, statement) => {
      if (error) return reject(error);
      const wanted = (statement as typeof statement & { parameters: unknown[] }).parameters.length;
      if (wanted !== job.params.length) {
        const counts = `${formatCount(wanted, 'placeholder')}, and params has ${job.params.length}`;
        return reject(invalid(`sql has ${counts}.`));
      }
      const sets: FieldPacket[][] = [];
      statement
        .execute(job.params.map(bindable))
        .on('fields', (fields: FieldPacket[] | undefined) => {
          if (!fields) return;
          if (sets.push(fields) === 1) table.columns = fields.map(({ name }) => name);
          else table.note = 'The statement gave several results. This is the first.';
        })
        .on('result', (row) => {
          if (!Array.isArray(row)) {
            if (job.write) table.changes = Number((row as OkPacket).affectedRows);
          } else if (sets.length === 1) {
            const fits = add(row.map((value, index) => exactly(value, sets[0]?.[index])));
            // Under sql_select_limit the end comes in the same read, and settles this first.
            if (!fits && !job.write) setImmediate(resolve, { table, running: true });
          }
        })
        .on('error', reject)
        .on('end', () => {
          connection.off('error', reject);
          resolve({ table });
        });
    });
  });
}

function explain(error: unknown, job: Job): Failure {
  if (error instanceof Failure) return error;
  const { errno = 0, sqlState, message, fatal } = error as QueryError;
  if (fatal || sqlState === undefined) return connectionLost(job, error);
  const refusal = !job.write && REFUSALS[errno];
  if (refusal) return refusedWrite(job, refusal);
  return new Failure('FAILED', `${job.database} said: ${sentence(`${message} (${errno})`)}`);
}
