import { gunzipSync, inflateRawSync } from 'node:zlib';
import { IN_MEMORY_BYTES } from './collect.ts';

const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;
const FLAGS = { checksum: 2, extra: 4, name: 8, comment: 16 };
const MAGIC = Buffer.from([0x1f, 0x8b]);

/**
 * Some servers send a stray line after a gzip body, which curl and browsers ignore. Node takes it for
 * a further member, fails, and drops its last output. So a small body is held, to be read once more.
 */
export function holdGzip() {
  let chunks: Buffer[] = [];
  let size = 0;

  return {
    add(chunk: Buffer): void {
      size += chunk.length;
      if (size <= IN_MEMORY_BYTES) chunks.push(chunk);
      else chunks = [];
    },
    /** All of the content, if nothing is wrong but what follows it. */
    content(): Buffer | undefined {
      const bytes = Buffer.concat(chunks);
      try {
        const end = memberLength(bytes);
        const goesOn = MAGIC.equals(bytes.subarray(end, end + MAGIC.length));
        return goesOn ? undefined : gunzipSync(bytes.subarray(0, end));
      } catch {
        return undefined;
      }
    },
  };
}

/** By RFC 1952. Throws if the member is damaged, or holds too much. */
function memberLength(bytes: Buffer): number {
  const flags = bytes.readUInt8(3);
  let start = HEADER_BYTES;
  if (flags & FLAGS.extra) start += 2 + bytes.readUInt16LE(start);
  if (flags & FLAGS.name) start = bytes.indexOf(0, start) + 1;
  if (flags & FLAGS.comment) start = bytes.indexOf(0, start) + 1;
  if (flags & FLAGS.checksum) start += 2;
  const options = { info: true, maxOutputLength: IN_MEMORY_BYTES };
  const { engine } = inflateRawSync(bytes.subarray(start), options) as unknown as {
    engine: { bytesWritten: number };
  };
  return start + engine.bytesWritten + TRAILER_BYTES;
}
