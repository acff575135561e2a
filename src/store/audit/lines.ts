import { open } from 'node:fs/promises';
import { codeOf, Failure } from '../../contract/failure.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { AuditFile } from './files.ts';
import { AUDIT_VERSION } from './record.ts';

/** A record that is not parsed yet: most that a search meets never are. */
export interface Line {
  isStart: boolean;
  id: string;
  /** Its JSON from after `v` and `event`, with the closing brace. */
  members: string;
}

const NEWLINE = 0x0a;
/** Parsing this much takes about 2 ms, so a long read never holds up the thread. */
const CHUNK_BYTES = 256 * 1024;

const HEAD = new RegExp(
  String.raw`^(\{"v":${AUDIT_VERSION},"event":"(start|end)",)(?:"time":"[^"]*",)?"request_id":"([^"\\]*)"`,
);

/** Empty if the file has been pruned. */
async function readRange(path: string, start: number, end: number): Promise<Buffer> {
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
): AsyncGenerator<{ lines: Line[]; offset: number }> {
  let partial: Buffer = Buffer.alloc(0);
  for (let from = start; from < size; from += CHUNK_BYTES) {
    const to = Math.min(size, from + CHUNK_BYTES);
    const bytes = Buffer.concat([partial, await readRange(path, from, to)]);
    const whole = bytes.lastIndexOf(NEWLINE) + 1;
    partial = bytes.subarray(whole);
    yield { lines: splitLines(bytes.subarray(0, whole)), offset: to - partial.length };
  }
}

/** The lines from the last to the first, a chunk at a time. */
export async function* linesFromEnd({ path, size }: AuditFile): AsyncGenerator<Line[]> {
  let partial: Buffer = Buffer.alloc(0);
  for (let to = size; to > 0; to -= CHUNK_BYTES) {
    const from = Math.max(0, to - CHUNK_BYTES);
    const bytes = Buffer.concat([await readRange(path, from, to), partial]);
    const firstWhole = from === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || bytes.length;
    partial = bytes.subarray(0, firstWhole);
    yield splitLines(bytes.subarray(firstWhole)).reverse();
  }
}

function splitLines(bytes: Buffer): Line[] {
  const lines: Line[] = [];
  for (const text of bytes.toString().split('\n')) {
    const line = text && (usualLine(text) ?? unusualLine(text));
    if (line) lines.push(line);
  }
  return lines;
}

/** A line that begins as the writer begins them needs no parsing to be told apart. */
function usualLine(text: string): Line | undefined {
  const head = HEAD.exec(text);
  if (!head || !text.endsWith('}')) return undefined;
  const [, lead = '', event, id = ''] = head;
  return { isStart: event === 'start', id, members: text.slice(lead.length) };
}

function unusualLine(text: string): Line | undefined {
  const { v, event, ...members } = parseRecord(text) ?? {};
  if (typeof members.request_id !== 'string') return undefined;
  if (Number(v) > AUDIT_VERSION) {
    throw new Failure(
      'CONFIG',
      'The audit log has records from a newer version. Restart to use it.',
    );
  }
  if (event !== 'start' && event !== 'end') return undefined;
  return {
    isStart: event === 'start',
    id: members.request_id,
    members: JSON.stringify(members).slice(1),
  };
}

export function parseMembers(line: Line): object | undefined {
  return parseRecord(`{${line.members}`);
}

/** Undefined for a line that a crash or a full disk tore. */
function parseRecord(text: string): Record<string, unknown> | undefined {
  const record = parseJson(text);
  return isRecord(record) ? record : undefined;
}
