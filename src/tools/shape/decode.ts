import { lazy } from '../../contract/lazy.ts';
import type { Syntax } from './media.ts';
import { chunksOf, type ShapeContext, type Text, textOf } from './text.ts';

const loadSniffer = lazy(() => import('encoding-sniffer/sniffer'));
// Node's own TextDecoder gets windows-1252 and GBK wrong.
export const loadDecoder = lazy(() => import('@exodus/bytes/encoding.js'));

/** Browsers honour a meta tag well past the 1024 bytes that the standard asks them to scan. */
const MARKUP_SCAN_BYTES = 8192;
const BOM_BYTES = 3;
const BOM_STARTS = new Set([0xef, 0xfe, 0xff]);
const HEAD_BYTES = 2 ** 20;

/**
 * The bytes in UTF-8 with no BOM. Their charset is named by a BOM, else by `charset`, else by a meta
 * tag or XML declaration in markup, else it is UTF-8.
 */
export async function decode(
  encoded: Text,
  { syntax, charset }: { syntax?: Syntax; charset?: string },
  context: ShapeContext,
): Promise<Text> {
  const markup = syntax === 'html' || syntax === 'xml';
  const mayHaveBom = BOM_STARTS.has(encoded.bytes[0] ?? 0);
  if (!mayHaveBom && (charset ? /^utf-?8$/i.test(charset) : !markup)) return encoded;

  const encoding = (await loadSniffer()).getEncoding(encoded.bytes, {
    transportLayerEncodingLabel: charset,
    defaultEncoding: 'UTF-8',
    maxBytes: markup ? MARKUP_SCAN_BYTES : BOM_BYTES,
  });
  if (encoding === 'UTF-8' && !mayHaveBom) return encoded;
  // The standard's answer to charsets that it has retired, such as ISO-2022-KR.
  if (encoding === 'replacement') return textOf('\ufffd');

  const decoder = new (await loadDecoder()).TextDecoder(encoding);
  if (!encoded.handle) return textOf(decoder.decode(encoded.bytes));

  // Offsets count UTF-8, so a large text is stored anew, a piece at a time.
  const results = await context.results();
  const writer = results.create();
  try {
    for await (const { bytes } of chunksOf(encoded, context)) {
      writer.append(Buffer.from(decoder.decode(bytes, { stream: true })));
    }
    writer.append(Buffer.from(decoder.decode()));
  } finally {
    writer.close();
  }
  return { ...(await results.read(writer.handle, 0, HEAD_BYTES)), handle: writer.handle };
}
