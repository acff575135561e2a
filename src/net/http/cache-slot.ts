import { codeOf, messageOf } from '../../contract/failure.ts';
import { hasCredentials, isPlainHeader, redactText } from '../../policy/redact.ts';
import type { Cache, CacheEntry } from '../../store/cache/cache.ts';
import {
  ageOf,
  conditionsFor,
  forbidsStoring,
  lifetimeOf,
  type Stored,
  statesFreshness,
  takesFallback,
  understands,
} from './freshness.ts';
import type { CachedResponse, Headers, HttpRequest, HttpResponse } from './message.ts';

type Meta = Stored & { owner?: string };
export type HttpCache = Cache<Meta>;
export type Entry = CacheEntry<Meta>;

/** A request's place in the cache, and the terms on which it may use it. */
export interface Slot {
  key: string;
  /** Where a 429 or 503 for the same request is held, apart from its last good response. */
  holdKey(): string;
  url: string;
  /** Whether the response must stay off the disk. */
  confidential: boolean;
  owner?: string;
  /** The lifetime of a response that states none, and if that is zero, why. */
  fallback: number;
  whyNoFallback: string;
}

export interface Terms {
  /** The name of the caller's token. A confidential entry serves no other. */
  owner?: string;
  isPublic: boolean;
  hasClientCertificate: boolean;
  defaultTtl: number;
  cacheTtl?: number;
  secrecy?: Secrecy;
}

/** Present for an origin that a secret is bound to, since any of its responses may echo one. */
export interface Secrecy {
  attached: boolean;
  /** Differs by the value that is attached, and by those that are masked. */
  variant: string;
}

const MAX_LABEL_URL = 1000;

/** These steer the cache; they do not choose the response. */
const STEERING = new Set(['cache-control', 'pragma']);
/** These belong to one exchange. */
const NOT_STORED = /^(connection|keep-alive|transfer-encoding|te|upgrade|proxy-.*)$/;
const COOKIE = /^set-cookie2?$/;

/** Every request header is in the key, so any Vary but `*` is satisfied. */
export function slotFor(
  cache: HttpCache,
  { method, url, headers }: HttpRequest,
  terms: Terms,
): Slot {
  const names = Object.keys(headers)
    .filter((name) => !STEERING.has(name))
    .sort();
  const shown = redactText(url.href);
  const { secrecy, owner } = terms;
  const credentialed =
    secrecy?.attached ||
    terms.hasClientCertificate ||
    shown !== url.href ||
    !names.every(isPlainHeader);
  const confidential = credentialed || secrecy !== undefined;
  const fields = names.map((name) => [name, headers[name]]);
  const variant = confidential ? JSON.stringify([secrecy?.variant, owner]) : '';
  const request = JSON.stringify([method, url.href, fields]) + variant;

  const barred = terms.isPublic
    ? credentialed && 'the request has credentials'
    : 'the host is not public';
  return {
    key: cache.keyFor(shown, request, confidential),
    holdKey: () => cache.keyFor(shown, `hold ${request}`, confidential),
    url: shown.slice(0, MAX_LABEL_URL),
    confidential,
    owner,
    fallback: terms.cacheTtl || (barred ? 0 : terms.defaultTtl),
    whyNoFallback: barred || 'cache.defaultTtl is 0',
  };
}

/** The key alone does not keep owners apart: a plain request can be answered with a credential. */
export async function lookUp(cache: HttpCache, key: string, slot: Slot) {
  const entry = await cache.get(key);
  return entry?.label.heldBy && entry.meta.owner !== slot.owner ? undefined : entry;
}

/** Why a request does not use the cache at all, if it does not. */
export function whyBypassed({ method, headers, body }: HttpRequest): string | undefined {
  if (method !== 'GET') return `${method} is never cached`;
  if (body) return 'the request has a body';
  if (forbidsStoring(headers)) return 'the request says no-store';
  const own = Object.keys(headers).find((name) => name === 'range' || name.startsWith('if-'));
  return own && `the request has its own ${own} header`;
}

export function whyNotWhole(cache: HttpCache, { body }: HttpResponse): string | undefined {
  if (body.cut) return 'the body was cut';
  return body.handle || body.size > cache.maxEntryBytes
    ? 'the body is too large to keep'
    : undefined;
}

/** Why a response is not worth storing, if it is not. */
export function whyNotStorable(slot: Slot, response: Stored): string | undefined {
  const { status, headers } = response;
  if (forbidsStoring(headers)) return 'the response says no-store';
  if (headers.vary?.includes('*')) return 'the response says Vary: *';
  if (!understands(response)) return `status ${status} cannot be reused`;
  const states = statesFreshness(headers);
  if (status === 200 && conditionsFor(response)) return undefined;
  if (!states && !takesFallback(response)) return `status ${status} states no freshness`;
  if (!states && slot.fallback === 0)
    return `the response states no freshness and ${slot.whyNoFallback}`;
  if (/stale-if-error/i.test(headers['cache-control'] ?? '')) return undefined;
  const isStale = lifetimeOf(response, slot.fallback) <= ageOf(response, response.receivedAt);
  return isStale ? 'the response is stale on arrival and has no validator' : undefined;
}

/** Returns why the response could not be stored, if so. That is no reason to fail its call. */
export function store(
  cache: HttpCache,
  key: string,
  slot: Slot,
  response: HttpResponse & Stored,
  seconds: number,
): Promise<string | undefined> {
  const { status, receivedAt, body } = response;
  const headers = endToEnd(response.headers);
  // A response can hand out a credential even though the request carried none.
  const confidential =
    slot.confidential ||
    Object.keys(response.headers).some((name) => COOKIE.test(name)) ||
    hasCredentials(JSON.stringify(headers)) ||
    hasCredentials(body.bytes.toString('latin1'));
  const label = {
    url: slot.url,
    status,
    bytes: body.size,
    storedAt: receivedAt,
    freshUntil: receivedAt + seconds * 1000,
    heldBy: confidential ? process.pid : undefined,
  };
  const meta = { status, headers, receivedAt, owner: confidential ? slot.owner : undefined };
  return cache.put(key, { label, meta, body: body.bytes }).then(
    () => undefined,
    (error: unknown) => `the cache cannot be written (${codeOf(error) ?? messageOf(error)})`,
  );
}

export function served({ meta, body }: Entry, reason?: string): CachedResponse {
  const age = Math.floor(ageOf(meta, Math.max(Date.now(), meta.receivedAt)));
  return {
    status: meta.status,
    headers: { ...meta.headers, age: String(age) },
    body: { size: body.length, bytes: body },
    cache: { outcome: 'hit', age, reason },
  };
}

function endToEnd(headers: Headers): Headers {
  const named: string[] = headers.connection?.toLowerCase().match(/[^\s,]+/g) ?? [];
  // A cookie is handed out twice only if the origin itself said how its response may be reused.
  const keepsCookies = statesFreshness(headers);
  const kept = Object.entries(headers).filter(
    ([name]) =>
      !NOT_STORED.test(name) && !named.includes(name) && (keepsCookies || !COOKIE.test(name)),
  );
  return Object.fromEntries(kept);
}
