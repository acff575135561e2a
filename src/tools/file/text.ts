import { Failure } from '../../contract/failure.ts';
import { formatBytes } from '../../contract/text.ts';
import { loadDecoder } from '../shape/decode.ts';
import { mediaOf } from '../shape/media.ts';
import { characterStart, MAX_CHARACTER_BYTES } from '../shape/page.ts';
import { invalid } from '../tool.ts';
import type { OpenFile } from './open.ts';

export interface Chunk {
  offset: number;
  /** Whole characters. The next chunk overwrites them, which is what keeps memory constant. */
  bytes: Buffer;
}

/** A file's text as UTF-8 with no BOM. Offsets count those bytes, as they do in any result. */
export interface FileText {
  encoding: string;
  /** Known only for a file in UTF-8. Any other must be decoded from its start. */
  size?: number;
  /** The byte that ends a line. */
  newline: number;
  chunks(start?: number, end?: number): AsyncIterable<Chunk>;
}

export const CHUNK_BYTES = 256 * 1024;
const LF = 0x0a;
const CR = 0x0d;
const UTF8_BOM = '\xef\xbb\xbf';
const UTF16_BOM = /^(\xff\xfe|\xfe\xff)/;
const UTF32_BOMS = ['\xff\xfe\0\0', '\0\0\xfe\xff'];

/** The encoding is named by a BOM, else by `label`, else it is UTF-8. Throws for a binary file. */
export async function textIn(
  file: OpenFile,
  label: string | undefined,
  signal: AbortSignal,
): Promise<FileText> {
  const start = file.head.toString('latin1', 0, 4);
  if (UTF32_BOMS.includes(start)) {
    throw new Failure('FAILED', `${file.path} is in UTF-32, which is not read. Save it as UTF-8.`);
  }
  const hasBom = start.startsWith(UTF8_BOM) || UTF16_BOM.test(start);
  const encoding = hasBom || label ? await encodingOf(file, label || 'utf-8') : 'utf-8';
  requireText(file, encoding);

  if (encoding === 'utf-8') {
    const skip = hasBom ? UTF8_BOM.length : 0;
    const size = file.size - skip;
    async function* chunks(from = 0, to = size) {
      for await (const { offset, bytes } of rawChunks(file, from + skip, to + skip, signal)) {
        yield { offset: offset - skip, bytes };
      }
    }
    return { encoding, size, newline: newlineOf(file.head), chunks };
  }

  const { TextDecoder } = await loadDecoder();
  async function* chunks(from = 0, to = Infinity) {
    let offset = 0;
    for await (const text of decoded(file, new TextDecoder(encoding), signal)) {
      const whole = Buffer.from(text);
      const bytes = whole.subarray(Math.max(0, from - offset), to - offset);
      if (bytes.length > 0) yield { offset: Math.max(from, offset), bytes };
      offset += whole.length;
      if (offset >= to) return;
    }
  }
  const head = Buffer.from(new TextDecoder(encoding).decode(file.head));
  return { encoding, newline: newlineOf(head), chunks };
}

export async function collect(chunks: AsyncIterable<Chunk>): Promise<Buffer> {
  const copies: Buffer[] = [];
  for await (const { bytes } of chunks) copies.push(Buffer.from(bytes));
  return copies.length === 1 ? (copies[0] as Buffer) : Buffer.concat(copies);
}

/** For a text in which decoding has left U+FFFD. */
export function misreadNote({ encoding }: FileText): string {
  return `The text has U+FFFD, which stands for bytes that are not ${encoding}. If the file is in another encoding, such as windows-1252 or gbk, give encoding.`;
}

async function encodingOf({ head }: OpenFile, label: string): Promise<string> {
  const { getBOMEncoding, normalizeEncoding } = await loadDecoder();
  const named = normalizeEncoding(label);
  if (!named || named === 'replacement') {
    throw invalid(
      'encoding must be a name from the Encoding Standard, like utf-8, utf-16le, windows-1252, ' +
        'gbk, big5, shift_jis or euc-kr.',
    );
  }
  return getBOMEncoding(head) ?? named;
}

function requireText({ path, head, size }: OpenFile, encoding: string): void {
  const media = mediaOf(head, `text/plain; charset=${encoding}`);
  if (media.kind === 'text' && (encoding.startsWith('utf-16') || !looksWide(head))) return;
  const type = media.kind === 'text' ? 'application/octet-stream' : media.type;
  const hint = looksWide(head)
    ? ' If it is UTF-16 with no BOM, give encoding utf-16le or utf-16be.'
    : '';
  throw new Failure(
    'FAILED',
    `${path} is a binary file (${type}, ${formatBytes(size)}), not text.${hint}`,
  );
}

/** In UTF-16, every other byte of Latin text is zero. */
function looksWide(head: Buffer): boolean {
  const zeros = [...head.subarray(0, 16)].map((byte) => (byte === 0 ? '0' : 'x')).join('');
  return /^((x0){2,}|(0x){2,})$/.test(zeros);
}

/** A lone CR ends lines only in a file with no LF. In a log it redraws a progress bar. */
function newlineOf(head: Buffer): number {
  return !head.includes(LF) && head.subarray(0, -1).includes(CR) ? CR : LF;
}

async function* decoded(
  file: OpenFile,
  decoder: InstanceType<typeof TextDecoder>,
  signal: AbortSignal,
) {
  for await (const { bytes } of rawChunks(file, 0, file.size, signal)) {
    yield decoder.decode(bytes, { stream: true });
  }
  yield decoder.decode();
}

async function* rawChunks(
  file: OpenFile,
  start: number,
  limit: number,
  signal: AbortSignal,
): AsyncGenerator<Chunk, void> {
  const end = Math.min(limit, file.size);
  if (start >= end) return;
  const known = [{ offset: 0, bytes: file.head }, file.recent].find(
    (chunk) => chunk && chunk.offset <= start && end <= chunk.offset + chunk.bytes.length,
  );
  if (known) {
    yield { offset: start, bytes: known.bytes.subarray(start - known.offset, end - known.offset) };
    return;
  }

  const buffer = Buffer.allocUnsafe(Math.min(end - start, CHUNK_BYTES + MAX_CHARACTER_BYTES));
  for (let offset = start; offset < end; ) {
    signal.throwIfAborted();
    const length = Math.min(buffer.length, end - offset);
    const { bytesRead } = await file.handle.read(buffer, 0, length, offset);
    if (bytesRead === 0)
      throw new Failure('FAILED', `${file.path} shrank as it was read. Try again.`);
    const read = buffer.subarray(0, bytesRead);
    const bytes = read.subarray(0, characterStart(read, CHUNK_BYTES));
    // A buffer that is filled only once is never overwritten.
    if (bytes.length === end - start) file.recent = { offset, bytes };
    yield { offset, bytes };
    offset += bytes.length;
  }
}
