import { closeSync, fstatSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { batched, soon } from '../batch.ts';
import { type Home, makeDirectory, OWNER_ONLY_FILE } from '../home.ts';
import { auditFileName, DAY_MS, FULL_FILE_BYTES, pruneAudit } from './files.ts';
import { type AuditLine, type CallEnd, type CallStart, AUDIT_VERSION as v } from './record.ts';

/** Of the whole process, whose writers must not choose the same name in one millisecond. */
let sequence = 0;

export type RecordEnd = (end: CallEnd) => Promise<void>;

export interface AuditWriter {
  /**
   * Resolves once a call is on record, with the function that records its end. With no `limits`,
   * because the settings cannot be read, nothing is pruned.
   */
  start(call: CallStart, limits: Config['audit'] | undefined): Promise<RecordEnd>;
  /** What to do about a `start` that fails. */
  readonly remedy: string;
  close(): void;
}

interface OpenFile {
  fd: number;
  opened: number;
  lastSeenLinked: number;
  bytes: number;
  /** A write has failed, and may have left half a line. */
  isTorn: boolean;
  /** Calls that have yet to end, plus one while new calls go here. */
  holders: number;
  appendStart: (record: AuditLine) => Promise<void>;
  appendEnd: (record: AuditLine) => Promise<void>;
}

const LINK_CHECK_MS = 100;

/** The time by the clock as it stood at our start. One that leaps ahead must not age every record. */
const steadyNow = () => performance.timeOrigin + performance.now();

/** Both records of a call go to one file, so that every file can be read or dropped by itself. */
export function openAuditWriter(home: Home, now: () => number = Date.now): AuditWriter {
  let current: OpenFile | undefined;

  function release(file: OpenFile): void {
    if (--file.holders === 0) closeSync(file.fd);
  }

  function retire(): void {
    if (current) release(current);
    current = undefined;
  }

  function hasRoom(file: OpenFile, time: number): boolean {
    if (file.bytes >= FULL_FILE_BYTES || Math.abs(time - file.opened) >= DAY_MS) return false;
    // The system may limit the size of a file. An empty one is kept, or each refusal would leave one.
    if (file.isTorn && file.bytes > 0) return false;
    if (Math.abs(time - file.lastSeenLinked) < LINK_CHECK_MS) return true;
    file.lastSeenLinked = time;
    // Writes to a deleted file succeed, and are lost.
    return fstatSync(file.fd).nlink > 0;
  }

  function fileForNewCall(limits: Config['audit'] | undefined): OpenFile {
    const time = now();
    if (current && hasRoom(current, time)) return current;
    retire();
    makeDirectory(home.audit);
    if (limits) pruneAudit(home, limits, Math.min(time, steadyNow()));
    const fd = openSync(join(home.audit, auditFileName(time, sequence++)), 'ax', OWNER_ONLY_FILE);
    const append = (records: AuditLine[]) => write(file, records);
    const file: OpenFile = {
      fd,
      opened: time,
      lastSeenLinked: time,
      bytes: 0,
      isTorn: false,
      holders: 1,
      appendStart: batched(append, soon),
      appendEnd: batched(append),
    };
    current = file;
    return file;
  }

  function write(file: OpenFile, records: AuditLine[]): void {
    const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
    const bytes = Buffer.from(file.isTorn ? `\n${lines}` : lines);
    file.isTorn = true;
    const written = writeSync(file.fd, bytes);
    file.bytes += written;
    if (written < bytes.length) throw new Error('the disk is full');
    file.isTorn = false;
  }

  return {
    async start(call, limits) {
      const file = fileForNewCall(limits);
      file.holders++;
      try {
        await file.appendStart({ v, event: 'start', ...call });
      } catch (error) {
        release(file);
        throw error;
      }
      return async (end) => {
        try {
          await file.appendEnd({ v, event: 'end', request_id: call.request_id, ...end });
        } finally {
          release(file);
        }
      };
    },
    remedy: `Make ${home.audit} writable, with free space on its disk.`,
    close: retire,
  };
}
