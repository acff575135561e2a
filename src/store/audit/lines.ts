import { open } from 'node:fs/promises';
import { codeOf, Failure } from '../../contract/failure.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { isAlive } from '../home.ts';
import type { AuditFile } from './files.ts';
import { AUDIT_VERSION, type AuditedCall, type AuditLine } from './record.ts';

export const NEWLINE = 0x0a;
/** Parsing this much takes about a millisecond, so a long read never holds up the thread. */
export const CHUNK_BYTES = 128 * 1024;

/** No call runs this long, so the process id that still answers has been given to another. */
const LONGEST_CALL_MS = 6 * 3_600_000;

/** Empty if the file has been pruned. */
export async function readRange(path: string, start: number, end: number): Promise<Buffer> {
  let file;
  try {
    file = await open(path);
    const { buffer, bytesRead } = await file.read(
      Buffer.allocUnsafe(end - start),
      0,
      end - start,
      start,
    );
    return buffer.subarray(0, bytesRead);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw error;
  } finally {
    await file?.close();
  }
}

/** The whole lines from `start` on, a chunk at a time, each with the offset that follows it. */
export async function* linesFrom(
  { path, size }: AuditFile,
  start: number,
): AsyncGenerator<{ lines: AuditLine[]; offset: number }> {
  let partial: Buffer = Buffer.alloc(0);
  for (let from = start; from < size; from += CHUNK_BYTES) {
    const to = Math.min(size, from + CHUNK_BYTES);
    const bytes = Buffer.concat([partial, await readRange(path, from, to)]);
    const whole = bytes.lastIndexOf(NEWLINE) + 1;
    partial = bytes.subarray(whole);
    yield { lines: parseLines(bytes.subarray(0, whole)), offset: to - partial.length };
  }
}

/** A line that a crash or a full disk tore is skipped. */
export function parseLines(bytes: Buffer): AuditLine[] {
  return bytes
    .toString()
    .split('\n')
    .flatMap((text) => (text && parseLine(text)) || []);
}

function parseLine(text: string): AuditLine | undefined {
  let line: unknown;
  try {
    line = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!isRecord(line) || typeof line.request_id !== 'string') return undefined;
  if (Number(line.v) > AUDIT_VERSION) {
    throw new Failure(
      'CONFIG',
      'The audit log has records from a newer version. Restart to use it.',
    );
  }
  return line as unknown as AuditLine;
}

export function startedCall(line: AuditLine & { event: 'start' }, pid: number): AuditedCall {
  const { v: _v, event: _event, ...start } = line;
  return { ...start, status: 'RUNNING', duration_ms: null, pid };
}

export function endedCall(call: AuditedCall, line: AuditLine & { event: 'end' }): AuditedCall {
  const { v: _v, event: _event, ...end } = line;
  return { ...call, ...end };
}

/** The same call if it may still end; otherwise a copy that says it never will. */
export function checkedCall(call: AuditedCall): AuditedCall {
  if (call.status !== 'RUNNING') return call;
  if (isAlive(call.pid) && Date.now() - Date.parse(call.time) < LONGEST_CALL_MS) return call;
  return {
    ...call,
    status: 'UNKNOWN',
    summary: 'outcome unknown: the server ended during the call',
  };
}
