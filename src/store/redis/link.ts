import type { SecureContext } from 'node:tls';
import { createClient, ErrorReply, RESP_TYPES } from '@redis/client';
import type { RedisLocation } from '../../config/redis.ts';
import { codeOf, messageOf } from '../../contract/failure.ts';
import { MASK } from '../../policy/redact.ts';

export interface Credentials {
  password?: string;
  tls?: { secureContext: SecureContext; servername?: string };
}

/** One connection, which never reconnects: no command is held back or sent twice. */
export interface Link {
  /** Strings come back as Buffers. */
  send(command: (string | Buffer)[]): Promise<unknown>;
  /** Gives the reason, once the connection is of no more use. */
  lost: Promise<Error>;
  close(): void;
}

/** Redis counts as lost once it owes an answer and has given none for this long. */
const SILENCE_MS = 2000;
const GRACE_MS = 200;
const AS_BYTES = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } };

export class Silence extends Error {}

/** Every error from here is a clause that names no address and no password. */
export async function connect(
  location: RedisLocation,
  { password, tls }: Credentials,
): Promise<Link> {
  const { host, port, username, database } = location;
  const ending = new AbortController();
  const socket = { host, port, reconnectStrategy: false, signal: ending.signal } as const;
  const client = createClient({
    socket: tls ? { ...socket, ...tls, tls: true } : socket,
    username,
    password,
    database,
    RESP: 2,
    disableClientInfo: true,
    disableOfflineQueue: true,
    // The watchdog below goes by silence, which a busy connection cannot be mistaken for.
    commandOptions: { timeout: undefined },
    // It would have the client follow a server's word to another address.
    maintNotifications: 'disabled',
  });
  const waiting = new Set<(reason: Error) => void>();
  let watchdog: NodeJS.Timeout | undefined;
  let answers = 0;
  let reason: Error | undefined;
  let announce: (reason: Error) => void;
  const lost = new Promise<Error>((resolve) => (announce = resolve));

  function end(error: unknown): void {
    if (reason) return;
    reason = error instanceof Silence ? error : describe(error, password);
    clearTimeout(watchdog);
    announce(reason);
    for (const reject of waiting) reject(reason);
    if (client.isOpen) client.destroy();
    ending.abort();
  }

  function suspect(): void {
    const before = answers;
    // If it was this process that stalled, the answer is already in the socket.
    setTimeout(() => {
      if (answers !== before) return;
      end(new Silence(`Redis gave no answer for ${SILENCE_MS / 1000} s`));
    }, GRACE_MS).unref();
  }

  function watched<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (waiting.size === 0) watchdog = setTimeout(suspect, SILENCE_MS);
      waiting.add(reject);
      const settle = () => {
        answers++;
        waiting.delete(reject);
        if (waiting.size === 0) clearTimeout(watchdog);
        else watchdog?.refresh();
      };
      work.finally(settle).then(resolve, (error: unknown) => {
        // After a failover the name leads to the new primary, and this connection to the old one.
        if (!(error instanceof ErrorReply) || error.message.includes('READONLY')) end(error);
        reject(describe(error, password));
      });
    });
  }

  client.on('error', end);
  // The system accepts connections for a server that hangs, so only an answer counts.
  const greeting = client.connect().then(() => client.sendCommand(['EVAL', 'return 1', '0']));
  await watched(greeting).catch((error: unknown) => {
    end(error);
    throw error;
  });
  return {
    send: (command) =>
      reason ? Promise.reject(reason) : watched(client.sendCommand(command, AS_BYTES)),
    lost,
    close: () => end(new Error('this server is stopping')),
  };
}

function describe(error: unknown, password: string | undefined): Error {
  // A server quotes the arguments of a command that it does not know, and names a failed script.
  const [said = ''] = messageOf(error).split(/, with args| script: /);
  const text = (password ? said.replaceAll(password, MASK) : said).replace(/\.$/, '');
  return new Error(
    error instanceof ErrorReply
      ? `Redis answers ${text}`
      : `Redis cannot be reached: ${codeOf(error) ?? text}`,
  );
}
