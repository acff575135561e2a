import type { Transform } from 'node:stream';
import zlib from 'node:zlib';

export const ACCEPT_ENCODING = 'gzip, deflate, br';

const MAX_CODINGS = 3;

const OPTIONS = { chunkSize: 64 * 1024 };

/**
 * The streams that undo a Content-Encoding, in the order to apply them. None if it names a coding
 * that is not known here; the body is then left as it came.
 */
export function decompressors(contentEncoding: string, firstByte: number): Transform[] {
  const codings = contentEncoding.toLowerCase().match(/[\w-]+/g) ?? [];
  const makers = codings
    .filter((coding) => coding !== 'identity')
    .reverse()
    .map((coding, index) => makerOf(coding, index ? undefined : firstByte));
  if (makers.length > MAX_CODINGS || !makers.every((make) => make !== undefined)) return [];
  return makers.map((make) => make());
}

function makerOf(coding: string, firstByte = 8): (() => Transform) | undefined {
  switch (coding) {
    case 'gzip':
    case 'x-gzip':
      return () => zlib.createGunzip(OPTIONS);
    case 'deflate':
      // Servers send it both with and without the zlib header, whose low four bits are 8.
      return () =>
        (firstByte & 0x0f) === 8 ? zlib.createInflate(OPTIONS) : zlib.createInflateRaw(OPTIONS);
    case 'br':
      return () => zlib.createBrotliDecompress(OPTIONS);
    case 'zstd':
      // Never asked for, but a caller may copy a browser's Accept-Encoding. Node 20 lacks it.
      return zlib.createZstdDecompress;
    default:
      return undefined;
  }
}
