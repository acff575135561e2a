import { isUtf8 } from 'node:buffer';
import { characterStart } from './page.ts';

export type Media =
  { kind: 'image' | 'binary'; type: string } | { kind: 'text'; syntax?: Syntax; charset?: string };

export type Syntax = 'json' | 'html' | 'xml' | 'markdown';

const SNIFFED_BYTES = 1024;

/** Matched against the first bytes, read as Latin-1. */
/* oxlint-disable no-control-regex */
const SIGNATURES: [RegExp, Media][] = [
  [/^\x89PNG\r\n\x1a\n/, { kind: 'image', type: 'image/png' }],
  [/^\xff\xd8\xff/, { kind: 'image', type: 'image/jpeg' }],
  [/^GIF8[79]a[^]{0,6}[^\t-~]/, { kind: 'image', type: 'image/gif' }],
  [/^RIFF[^]{4}WEBPVP/, { kind: 'image', type: 'image/webp' }],
  [/^%PDF-\d/, { kind: 'binary', type: 'application/pdf' }],
  [/^PK(\x03\x04|\x05\x06)/, { kind: 'binary', type: 'application/zip' }],
  [/^\x1f\x8b\x08/, { kind: 'binary', type: 'application/gzip' }],
];
/** The MIME Sniffing standard's binary data bytes. */
const BINARY_BYTES = /[\0-\x08\v\x0e-\x1a\x1c-\x1f]/g;
/* oxlint-enable no-control-regex */

const TEXT_TYPE = /^text\/|[/+-](json|xml|yaml|ndjson|javascript|urlencoded)$/;
const UTF16_BOM = /^(\xff\xfe|\xfe\xff)/;
const JSON_START =
  /^(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*([[{"\]]|(-?[\d.]+|true|false|null)\s*(,|\]\s*$)))/;
const HTML_START = /^(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)[\s>]/i;
const TAG_WITH_NO_END =
  /<(!|[\w-]+\s+[\w-]+=|(html|head|body|div|p|pre|br|hr|h[1-6]|[ou]l|li|d[ldt]|table|t[rdh])[\s/>])/i;

/** What some bytes are, going by their start first and by their stated Content-Type second. */
export function mediaOf(bytes: Buffer, contentType = ''): Media {
  const type = /^[\w.+-]{1,60}\/[\w.+-]{1,100}/.exec(contentType)?.[0].toLowerCase() ?? '';
  const charset = /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType)?.[1];
  const start = bytes.toString('latin1', 0, SNIFFED_BYTES);
  const saysText = TEXT_TYPE.test(type);
  // A stated type is often the more exact one: a .docx is a zip too.
  const stated = saysText || /^$|octet-stream$|^image\/(png|jpeg|gif|webp)$/.test(type) ? '' : type;

  const signed = SIGNATURES.find(([signature]) => signature.test(start))?.[1];
  if (signed) return signed.kind === 'binary' && stated ? { kind: 'binary', type: stated } : signed;

  const wide = UTF16_BOM.test(start) ? !stated : /^(utf-?16|unicode|ucs-2)/i.test(charset ?? '');
  if (!wide && isBinary(bytes, start, saysText, !type || saysText || charset !== undefined)) {
    return { kind: 'binary', type: stated || 'application/octet-stream' };
  }
  return { kind: 'text', syntax: syntaxOf(type, start), charset };
}

/** Frameworks label any string text/html. Converting one would lose its lines, and `List<String>`. */
export function hasMarkup(bytes: Buffer): boolean {
  return bytes.includes('</') || TAG_WITH_NO_END.test(bytes.toString('latin1', 0, 64 * 1024));
}

export function looksLikeJson(bytes: Buffer): boolean {
  return JSON_START.test(bytes.toString('latin1', 0, SNIFFED_BYTES));
}

function isBinary(bytes: Buffer, start: string, saysText: boolean, mayBeLegacy: boolean): boolean {
  const controls = start.match(BINARY_BYTES) ?? [];
  if (controls.length === 0 && mayBeLegacy) return false;
  const valid = isUtf8(bytes.subarray(0, characterStart(bytes, SNIFFED_BYTES)));
  if (!saysText) return controls.length > 0 || !valid;
  // Logs hold the odd control character. Compressed data has one in ten bytes, and is not UTF-8.
  if (!valid) return controls.length > start.length / 50;
  return controls.filter((control) => control === '\0').length > Math.max(8, start.length / 4);
}

function syntaxOf(type: string, start: string): Syntax | undefined {
  // Many an API sends its JSON as text/html.
  if (/[/+]json$/.test(type) ? !start.trimStart().startsWith('<') : JSON_START.test(start)) {
    return 'json';
  }
  if (type === 'text/html' || type === 'application/xhtml+xml') return 'html';
  if (type.endsWith('xml') || start.startsWith('<?xml')) return 'xml';
  if (type.endsWith('markdown')) return 'markdown';
  return !type.startsWith('text/') && HTML_START.test(start) ? 'html' : undefined;
}
