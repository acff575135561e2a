import type { Writable } from 'node:stream';
import { lineWriter } from '../contract/line-writer.ts';
import type { Log } from '../engine/log.ts';

/** A client that never reads our stderr must not make us hoard it. */
const MAX_UNREAD_BYTES = 2 ** 20;
const FLUSH_MS = 20;

export function jsonLog(stream: Writable): Log {
  const { write, flush } = lineWriter(stream, (later) => setTimeout(later, FLUSH_MS));
  stream.on('error', () => {});
  process.on('exit', flush);
  return (level, message, fields) => {
    if (stream.writableLength > MAX_UNREAD_BYTES) return;
    write({ time: new Date().toISOString(), level, message, ...fields });
  };
}
