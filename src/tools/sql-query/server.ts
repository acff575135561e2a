import { readFileSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import type { Server } from '../../config/database-url.ts';
import { unlessAborted } from '../../contract/abort.ts';
import { codeOf, Failure, messageOf } from '../../contract/failure.ts';
import { formatBytes } from '../../contract/text.ts';
import { expandTilde } from '../../store/home.ts';
import { type Job, type Session, sentence } from './session.ts';
import type { Table } from './table.ts';

/* What PostgreSQL and MySQL have in common. */

export type Tls = NonNullable<ReturnType<typeof tlsOptions>>;

export interface Connector<Connection> {
  /** Starts to connect. */
  attempt(tls: Tls | undefined): {
    connection: Connection;
    ready: Promise<unknown>;
    destroy(): void;
  };
  offersNoTls(error: unknown): boolean;
  /** The server was reached, and turned the login down. */
  isRefusal(error: unknown): boolean;
}

/** Room for the protocol's framing, and for what is under way when a table fills. */
const SLACK_BYTES = 2 ** 20;

export async function connect<Connection>(
  server: Server,
  connector: Connector<Connection>,
  signal: AbortSignal,
): Promise<Connection> {
  const attempt = connector.attempt(tlsOptions(server));
  try {
    await unlessAborted(attempt.ready, signal);
    return attempt.connection;
  } catch (error) {
    attempt.destroy();
    signal.throwIfAborted();
    if (server.tls.mode === 'prefer' && connector.offersNoTls(error)) {
      return connect({ ...server, tls: { mode: 'disable' } }, connector, signal);
    }
    // With several addresses, Node's error has a code and no message.
    const said = sentence(messageOf(error) || String(codeOf(error)));
    if (connector.isRefusal(error)) {
      const next = 'The user can check its url and secret in the databases setting.';
      throw new Failure('CONFIG', `The database refused the login: ${said} ${next}`);
    }
    const next = 'Check that it is up, and the host, port and TLS options in its url.';
    throw new Failure('NETWORK', `The database could not be reached: ${said} ${next}`);
  }
}

function tlsOptions({ tls: { mode, ca, cert, key } }: Server) {
  if (mode === 'disable') return undefined;
  return {
    // Always stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn the check off.
    rejectUnauthorized: mode === 'verify-ca' || mode === 'verify-full',
    verifyIdentity: mode === 'verify-full',
    ca: ca === 'system' ? undefined : readPem(ca),
    cert: readPem(cert),
    key: readPem(key ?? cert),
  };
}

function readPem(path: string | undefined): Buffer | undefined {
  try {
    return path ? readFileSync(expandTilde(path)) : undefined;
  } catch (error) {
    throw new Failure(
      'CONFIG',
      `A TLS file in the database's url cannot be read: ${messageOf(error)}.`,
    );
  }
}

/**
 * Drivers hold a whole row before they hand it over, and one row can be a gigabyte, so the bytes
 * are counted as they arrive too.
 */
export async function withinBytes(
  stream: Duplex,
  job: Job,
  table: Table,
  fetching: ReturnType<Session['run']>,
): ReturnType<Session['run']> {
  let room = 2 * job.maxBytes + SLACK_BYTES;
  let overflow = () => {};
  const overflowed = new Promise<undefined>((resolve) => (overflow = () => resolve(undefined)));
  function count(chunk: Buffer): void {
    room -= chunk.length;
    if (room >= 0) return;
    stream.pause();
    overflow();
  }
  stream.on('data', count);
  const outcome = await Promise.race([fetching, overflowed]).finally(() =>
    stream.off('data', count),
  );
  if (outcome) return outcome;
  if (job.write) {
    const message = `The statement gave far more than ${formatBytes(job.maxBytes)}, so it was not committed.`;
    throw new Failure('FAILED', `${message} Have it return less.`);
  }
  table.cut ??= 'maxBytes';
  return { table, running: true };
}

export function connectionLost({ database }: Job, error: unknown): Failure {
  return new Failure(
    'NETWORK',
    `The connection to ${database} was lost: ${sentence(messageOf(error))}`,
  );
}
