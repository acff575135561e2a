import { HEADER_NAME } from '../../contract/header.ts';
import { appendQuery, FRAMING } from '../../contract/http-input.ts';
import type { Headers, HttpRequest } from '../../net/http/message.ts';
import { basicCredentials } from '../../net/proxy.ts';
import { invalid } from '../tool.ts';
import { toPairs } from './fields.ts';

interface Input {
  url: string;
  method: string;
  headers?: Record<string, string>;
  query?: Record<string, unknown>;
}

const HEADER_VALUE = /^[\t\x20-\x7e\x80-\uffff]*$/;

/** The request that the arguments describe, all but its body. */
export function toRequest({ url: typed, method, headers: fields = {}, query }: Input): HttpRequest {
  const url = parseUrl(typed);
  const headers = toHeaders(fields);

  const credentials = basicCredentials(url);
  if (credentials) {
    headers.authorization ??= credentials;
    url.username = url.password = '';
  }
  if (url.hash) url.hash = '';
  if (query) appendQuery(url, toPairs('query', query));
  return { method, url, headers };
}

function parseUrl(text: string): URL {
  const url = URL.parse(text);
  // "localhost:3000/x" and "me:password@host" parse, with their first word as the scheme.
  if (url && (url.host || !/^\d|^[^/].*@/.test(url.pathname))) return url;
  if (/^\s*https?:\/\/.*@/i.test(text)) {
    throw invalid('url is not valid. In a user name or password, percent-encode "/", "?" and "#".');
  }
  throw invalid(
    'url must be absolute and start with https:// or http://, like "https://example.com/path".',
  );
}

function toHeaders(fields: Record<string, string>): Headers {
  const headers = new Map<string, string>();
  for (const [typed, text] of Object.entries(fields)) {
    const name = typed.trim().toLowerCase();
    const value = text.trim();
    if (!HEADER_NAME.test(name))
      throw invalid('headers has a name with a space, colon or other character that HTTP forbids.');
    if (!HEADER_VALUE.test(value))
      throw invalid(`headers.${name} must not hold a line break or control character.`);
    if (FRAMING.test(name)) continue;
    // Header bytes are written as Latin-1, so this sends UTF-8, as curl does.
    const bytes = Buffer.from(value).toString('latin1');
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${bytes}` : bytes);
  }
  return Object.fromEntries(headers);
}
