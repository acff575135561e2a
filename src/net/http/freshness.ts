import { STATUS_CODES } from 'node:http';
import CachePolicy from 'http-cache-semantics';
import type { Headers } from './message.ts';

/*
 * RFC 9111 for a private cache. http-cache-semantics does the reasoning. It reads fields more
 * loosely than the RFC allows and takes must-revalidate for no-cache, so it is handed clean ones.
 */

export interface Stored {
  status: number;
  headers: Headers;
  /** Milliseconds since the epoch. */
  receivedAt: number;
}

type Directives = Map<string, string | undefined>;

const DIRECTIVE = /([^\s,="]+)(?:=("(?:[^"\\]|\\.)*"|[^\s,]*))?/g;
const HTTP_DATE =
  /^[a-z]+, \d\d[ -][a-z]{3}[ -]\d{2,4} \d\d:\d\d:\d\d GMT$|^([a-z]{3} ){2}[ \d]\d [\d:]{8} \d{4}$/i;
/** Not 202, for one: its caller polls. */
const FINISHED = new Set([200, 203, 204]);
/** These describe the stored bytes, which a 304 does not replace. */
const OF_THE_BYTES = /^(etag|content-(length|encoding|range|md5|digest))$/;
const HOLD_SECONDS = 10;
const MAX_HOLD_SECONDS = 3600;

/** Of a repeated directive the first counts. */
function directivesOf({ 'cache-control': field = '' }: Headers): Directives {
  const all = [...field.toLowerCase().matchAll(DIRECTIVE)];
  return new Map(all.reverse().map(([, name = '', value]) => [name, value?.replaceAll('"', '')]));
}

/** Date.parse alone would read almost anything, and the oldest form in local time. */
function parseDate(field = ''): number {
  return HTTP_DATE.test(field) ? Date.parse(field.replace(/( GMT)?$/i, ' GMT')) : Number.NaN;
}

function seconds(value = ''): number {
  return /^\d+$/.test(value) ? Math.min(Number(value), 2 ** 31) : 0;
}

/** Whether the origin said anything of how long the response stays fresh. */
export function statesFreshness(headers: Headers): boolean {
  if (headers.expires !== undefined) return true;
  if (headers['cache-control'] === undefined) return /no-cache/i.test(headers.pragma ?? '');
  const directives = directivesOf(headers);
  return ['max-age', 'no-cache', 'must-revalidate'].some((name) => directives.has(name));
}

export function forbidsStoring(headers: Headers): boolean {
  return headers['cache-control'] !== undefined && directivesOf(headers).has('no-store');
}

/** RFC 9111, section 3: any status may be stored, but for those that take special knowledge. */
export function understands({ status, headers }: Stored): boolean {
  if (status === 206 || status === 304) return false;
  return status in STATUS_CODES || !directivesOf(headers).has('must-understand');
}

/** Whether a response is one to give a lifetime to when it states none. */
export function takesFallback({ status }: Stored): boolean {
  return FINISHED.has(status);
}

export function ageOf({ headers, receivedAt }: Stored, now: number): number {
  // After the clock is set back, an entry from the future could stay fresh without end.
  if (now < receivedAt) return Infinity;
  // Date has whole seconds, so it may lag by one with no delay at all.
  const apparent = (receivedAt - parseDate(headers.date)) / 1000 - 1 || 0;
  const stated = seconds(headers.age?.split(',')[0]?.trim());
  return Math.max(apparent, stated) + (now - receivedAt) / 1000;
}

/** `fallback` is the lifetime of a success that states none. */
function policyOf(stored: Stored, fallback: number, now: number): CachePolicy {
  const { headers } = stored;
  const directives = directivesOf(headers);
  const stated = directives.has('max-age') ? seconds(directives.get('max-age')) : undefined;
  const maxAge = statesFreshness(headers) || !takesFallback(stored) ? stated : Math.ceil(fallback);
  const httpDate = (time: number) => new Date(time).toUTCString();
  const clean = {
    'cache-control': directives.has('no-cache')
      ? 'no-cache'
      : maxAge === undefined
        ? ''
        : `max-age=${maxAge}`,
    age: String(Math.floor(Math.min(ageOf(stored, now), 2 ** 31))),
    date: httpDate(parseDate(headers.date) || stored.receivedAt),
    expires: httpDate(parseDate(headers.expires) || 0),
  };
  // The library knows only a few statuses, and would find any other stale whatever it states.
  return new CachePolicy({ headers: {} }, { status: 200, headers: clean }, { shared: false });
}

/** Seconds from the response's making until it is stale. */
export function lifetimeOf(stored: Stored, fallback: number): number {
  return policyOf(stored, fallback, stored.receivedAt).maxAge();
}

function mayBeStale({ headers }: Stored): boolean {
  const directives = directivesOf(headers);
  return !directives.has('must-revalidate') && !directives.has('no-cache');
}

/** Whether a stored response answers a request, under the Cache-Control of both. */
export function isUsable(stored: Stored, request: Headers, fallback: number, now: number): boolean {
  const policy = policyOf(stored, fallback, now);
  if (policy.stale() && !mayBeStale(stored)) return false;
  if (directivesOf(request).get('max-age') === '0') return false;
  const headers = {
    'cache-control': request['cache-control']?.toLowerCase(),
    pragma: request.pragma,
  };
  return policy.satisfiesWithoutRevalidation({ headers });
}

/** RFC 5861. */
export function isUsableOnError(stored: Stored, fallback: number, now: number): boolean {
  const grace = seconds(directivesOf(stored.headers).get('stale-if-error'));
  return (
    grace > 0 && mayBeStale(stored) && ageOf(stored, now) < lifetimeOf(stored, fallback) + grace
  );
}

/** The fields that ask the origin whether a stored response still stands. */
export function conditionsFor({ headers }: Stored): Headers | undefined {
  const { etag, date, 'last-modified': modified } = headers;
  if (etag) return { 'if-none-match': etag, ...(modified && { 'if-modified-since': modified }) };
  // A file that was served in the second that it changed may have changed again within it.
  const unsettled = modified === date && !statesFreshness(headers);
  return modified && !unsettled ? { 'if-modified-since': modified } : undefined;
}

/** The stored fields, as a 304 updates them. */
export function refreshedHeaders(stored: Headers, update: Headers): Headers {
  const { age: _age, date: _date, ...kept } = stored;
  const updates = Object.entries(update).filter(([name]) => !OF_THE_BYTES.test(name));
  return { ...kept, ...Object.fromEntries(updates) };
}

/** For how many seconds a 429 or 503 stands in for its origin. */
export function holdSeconds({ headers, receivedAt }: Stored): number {
  const field = headers['retry-after'] ?? '';
  const asked = /^\d+$/.test(field) ? Number(field) : (parseDate(field) - receivedAt) / 1000;
  return Number.isNaN(asked) ? HOLD_SECONDS : Math.min(asked, MAX_HOLD_SECONDS);
}
