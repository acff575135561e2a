import { parseJson } from '../schema/coerce.ts';
import { isRecord } from '../schema/json-schema.ts';

/* How the arguments of `http_request` are read, for the tool and for whatever retells its calls. */

/** The client frames the message itself. Requests copied from a browser or curl carry these. */
export const FRAMING = /^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/;

export type BodyForm =
  | { kind: 'none' }
  /** Its type has a boundary, which only the encoder knows. */
  | { kind: 'multipart'; fields: Record<string, unknown> }
  | { kind: 'form'; type: string; fields: Record<string, unknown> }
  /** A string goes as it is, and anything else as JSON. */
  | { kind: 'text'; type: string };

/** The form that a body is sent in, given the Content-Type that was stated, if any. */
export function bodyFormOf(method: string, body: unknown, stated?: string): BodyForm {
  if (body === undefined || body === '') return { kind: 'none' };
  // Models fill in every argument, and CDNs refuse a GET that has a body.
  const isBlank = body === '{}' || (isRecord(body) && Object.keys(body).length === 0);
  if (isBlank && (method === 'GET' || method === 'HEAD')) return { kind: 'none' };

  // Some clients can only send a string here, so the fields of a form may come as JSON.
  const value =
    typeof body === 'string' && /^\s*[[{]/.test(body) ? (parseJson(body) ?? body) : body;
  const type =
    stated ?? (typeof value === 'string' ? 'text/plain; charset=utf-8' : 'application/json');
  if (isRecord(value) && /^multipart\/form-data/i.test(type))
    return { kind: 'multipart', fields: value };
  if (isRecord(value) && /^application\/x-www-form-urlencoded/i.test(type))
    return { kind: 'form', type, fields: value };
  return { kind: 'text', type };
}

export function isFilePart(part: unknown): part is Record<string, unknown> & { filename: string } {
  return isRecord(part) && typeof part.filename === 'string';
}

/** Query or form fields, one pair for each item of an array. Null leaves a field out. */
export function flatten(fields: Record<string, unknown>): [string, unknown][] {
  return Object.entries(fields).flatMap(([name, value]) =>
    [value].flat().flatMap((item): [string, unknown][] => (item == null ? [] : [[name, item]])),
  );
}

/** Appended as text: URL.searchParams would encode the existing query anew, breaking signatures. */
export function appendQuery(url: URL, pairs: [string, string][]): void {
  const added = new URLSearchParams(pairs).toString().replaceAll('+', '%20');
  url.search = [url.search.slice(1), added].filter(Boolean).join('&');
}
