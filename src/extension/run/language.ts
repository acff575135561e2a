import { createScanner } from 'jsonc-parser';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';

/** The editor hands a larger document to no extension. */
const MAX_INDENTED = 40_000_000;

/** JSON Lines is coloured like JSON, and has no language server to fetch or complain. */
const JSON_COLOURS_ONLY = 'jsonl';

/** A text as its tab shows it. `type` is a Content-Type or a file's name, and only a hint. */
export function forReading(text: string, type = ''): { text: string; language: string } {
  const start = text.trimStart().slice(0, 200);
  const value = parseJson(text);
  if (typeof value === 'object' || (value !== undefined && /json/i.test(type))) {
    // The editor would download a `$schema` from wherever a response says, outside the policy.
    const language = isRecord(value) && '$schema' in value ? JSON_COLOURS_ONLY : 'json';
    return { text: indented(text), language };
  }
  return { text, language: languageOf(start, type) };
}

function languageOf(start: string, type: string): string {
  if (/^(\{\s*"|\[\s*[[{"])/.test(start) || /ndjson|jsonl/i.test(type)) return JSON_COLOURS_ONLY;
  if (/^<(!doctype html|html)[\s>]/i.test(start)) return 'html';
  // A page has been made Markdown, unless it was asked for raw.
  if (/[/.]x?html?\b/i.test(type)) return start.startsWith('<') ? 'html' : 'markdown';
  if (/[/+.]xml\b/i.test(type) || start.startsWith('<?xml')) return 'xml';
  if (!type && /^<[\w:-]+[\s/>]/.test(start)) return 'xml';
  return /markdown|\.md$/i.test(type) ? 'markdown' : 'plaintext';
}

/** Changes only white space, so that long numbers keep every digit. */
function indented(json: string): string {
  const scanner = createScanner(json, true);
  let result = '';
  let depth = 0;
  let previous = '';
  while (result.length < MAX_INDENTED) {
    scanner.scan();
    const token = json.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (!token) return result;
    const opened = previous === '{' || previous === '[';
    const closes = token === '}' || token === ']';
    depth += Number(opened) - Number(closes);
    // An empty pair stays on one line.
    if (opened !== closes || previous === ',') result += `\n${'  '.repeat(depth)}`;
    result += token === ':' ? ': ' : token;
    previous = token;
  }
  return json;
}
