import type { Writable } from 'node:stream';
import { messageOf } from '../contract/failure.ts';
import { lineWriter } from '../contract/line-writer.ts';
import type { Log } from '../engine/log.ts';
import { redactLine } from '../policy/redact.ts';

/** A client that never reads our stderr must not make us hoard it. */
const MAX_UNREAD_BYTES = 2 ** 20;
const FLUSH_MS = 20;

/** The log on stderr, which also takes this process's warnings and stray errors. */
export function processLog() {
  const log = jsonLog(process.stderr);
  const logError = (error: unknown) => log('error', redactLine(messageOf(error)));
  // A fault in one call must not take down the others; its deadline will answer for it.
  process.on('uncaughtException', logError);
  process.removeAllListeners('warning').on('warning', ({ message }) => log('warn', message));
  return { log, logError };
}

function jsonLog(stream: Writable): Log {
  const { write, flush } = lineWriter(stream, (later) => setTimeout(later, FLUSH_MS));
  stream.on('error', () => {});
  process.on('exit', flush);
  return (level, message, fields) => {
    if (stream.writableLength > MAX_UNREAD_BYTES) return;
    write({ time: new Date().toISOString(), level, message, ...fields });
  };
}
