import { LRUCache } from 'lru-cache';
import { unlessAborted } from '../../contract/abort.ts';
import { Failure } from '../../contract/failure.ts';
import type { CacheEntry } from '../../store/cache/cache.ts';
import {
  type HttpCache,
  type Slot,
  slotFor,
  store,
  type Terms,
  whyNotStorable,
} from './cache-slot.ts';
import type { OnHead } from './exchange.ts';
import {
  ageOf,
  conditionsFor,
  forbidsStoring,
  holdSeconds,
  isUsable,
  isUsableOnError,
  lifetimeOf,
  refreshedHeaders,
  type Stored,
} from './freshness.ts';
import type { CacheReport, Headers, HttpRequest, HttpResponse } from './message.ts';

export type CachedResponse = HttpResponse & { cache: CacheReport };

/** One hop of a request that the policy has cleared. */
export interface Hop {
  request: HttpRequest;
  terms: Terms;
  signal: AbortSignal;
  send(request: HttpRequest, onHead?: (...head: Parameters<OnHead>) => void): Promise<HttpResponse>;
}

type Entry = CacheEntry<Stored>;

const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);
const ORIGIN_ERRORS = new Set([500, 502, 503, 504]);

/** Answers hops from the cache where it can, and keeps the cache true to what origins say. */
export function throughCache(cache: HttpCache): (hop: Hop) => Promise<CachedResponse> {
  /** Requests on their way to an origin. Each settles, never rejects, once others may look again. */
  const flights = new Map<string, Promise<void>>();
  /** Requests whose last response could not be reused, so that waiting for another is no use. */
  const unshared = new LRUCache<string, true>({ max: 1000 });
  /** Counts changes made through this process, so that a read that began earlier is not stored. */
  let changes = 0;

  async function get(hop: Hop, slot: Slot): Promise<CachedResponse> {
    for (;;) {
      const entry = hop.terms.cacheTtl === 0 ? undefined : await cache.get(slot.key);
      if (entry && satisfies(entry, hop, slot)) return served(entry, 'hit');
      const flight = flights.get(slot.key);
      if (hop.terms.cacheTtl === 0 || unshared.has(slot.key)) return refresh(hop, slot, entry);
      if (!flight) return lead(hop, slot, entry);
      // Each caller keeps its own request, so if the leader is cancelled the next one takes over.
      await unlessAborted(flight, hop.signal);
    }
  }

  async function lead(hop: Hop, slot: Slot, entry?: Entry): Promise<CachedResponse> {
    let land = () => {};
    const flight = new Promise<void>((resolve) => {
      land = () => {
        if (flights.get(slot.key) === flight) flights.delete(slot.key);
        resolve();
      };
    });
    flights.set(slot.key, flight);
    try {
      return await refresh(hop, slot, entry, land);
    } catch (error) {
      if (!hop.signal.aborted) unshared.set(slot.key, true);
      throw error;
    } finally {
      land();
    }
  }

  async function refresh(
    hop: Hop,
    slot: Slot,
    entry?: Entry,
    onUnshared?: () => void,
  ): Promise<CachedResponse> {
    const conditions = entry && conditionsFor(entry.meta);
    const request = conditions
      ? { ...hop.request, headers: { ...hop.request.headers, ...conditions } }
      : hop.request;
    const stale = (why: string) =>
      entry && isUsableOnError(entry.meta, slot.fallback, Date.now())
        ? served(entry, 'hit', `stale, as the response allows when ${why}`)
        : undefined;
    const changesBefore = changes;

    let response: CachedResponse;
    try {
      response = await forward({ ...hop, request }, slot, (status, headers) => {
        if (
          !onUnshared ||
          status === 304 ||
          !whyNotStorable(slot, { status, headers, receivedAt: Date.now() })
        )
          return;
        // The body may take long, and those who wait cannot use it.
        unshared.set(slot.key, true);
        onUnshared();
      });
    } catch (error) {
      const fallback =
        error instanceof Failure &&
        /^(NETWORK|TIMEOUT)$/.test(error.code) &&
        stale('the origin cannot be reached');
      if (fallback) return fallback;
      throw error;
    }
    const fallback =
      ORIGIN_ERRORS.has(response.status) && stale(`the origin answers ${response.status}`);
    if (fallback) return fallback;
    if (response.cache.outcome === 'hit') return response;

    const confirmed = entry && response.status === 304;
    if (confirmed) {
      const headers = refreshedHeaders(entry.meta.headers, response.headers);
      response = { ...served(entry, 'revalidated'), headers, protocol: response.protocol };
    }
    const reason =
      changes === changesBefore ? await keep(hop, slot, response) : 'a change was made meanwhile';
    if (confirmed) return { ...response, cache: { outcome: 'revalidated', age: 0 } };
    const bypass = hop.terms.cacheTtl === 0 ? 'cache_ttl is 0' : reason;
    return {
      ...response,
      cache: bypass ? { outcome: 'bypass', reason: bypass } : { outcome: 'miss' },
    };
  }

  /** Stores a response, or returns why not. What it replaces must not be served again. */
  async function keep(hop: Hop, slot: Slot, response: HttpResponse): Promise<string | undefined> {
    const stored = { ...response, receivedAt: Date.now() };
    const reason = whyNotStorable(slot, stored) ?? whyNotWhole(response);
    const seconds = reason
      ? 0
      : lifetimeOf(stored, slot.fallback) - ageOf(stored, stored.receivedAt);
    if (seconds > 0 && !hop.request.headers['cache-control']) unshared.delete(slot.key);
    else unshared.set(slot.key, true);

    if (!reason) return store(cache, slot.key, slot, stored, seconds);
    if (response.status < 429) await cache.remove(slot.key);
    return reason;
  }

  function whyNotWhole({ body }: HttpResponse): string | undefined {
    if (body.cut) return 'the body was cut';
    return body.handle || body.size > cache.maxEntryBytes
      ? 'the body is too large to keep'
      : undefined;
  }

  /** Sends a request, unless its public origin has asked for a pause. */
  async function forward(
    hop: Hop,
    slot: Slot,
    onHead?: Parameters<Hop['send']>[1],
  ): Promise<CachedResponse> {
    const held = hop.terms.isPublic ? await cache.get(slot.holdKey()) : undefined;
    const wait =
      held && Date.now() >= held.label.storedAt
        ? Math.ceil((held.label.freshUntil - Date.now()) / 1000)
        : 0;
    if (held && wait > 0) {
      const why = `the origin answered ${held.meta.status}, and is not asked again for ${wait} s`;
      if (hop.request.method === 'GET') return served(held, 'hit', why);
      throw new Failure('RATE_LIMITED', `Nothing was sent: ${why}. Retry after that.`, {
        retry_after: wait,
      });
    }

    const response = await hop.send(hop.request, onHead);
    if (
      hop.terms.isPublic &&
      (response.status === 429 || response.status === 503) &&
      !whyNotWhole(response)
    ) {
      const stored = { ...response, receivedAt: Date.now() };
      await store(cache, slot.holdKey(), slot, stored, holdSeconds(stored));
    }
    return { ...response, cache: { outcome: 'miss' } };
  }

  /** RFC 9111, 4.4. A request that failed may still have taken effect, so it invalidates too. */
  async function invalidate(hop: Hop, slot: Slot, headers: Headers = {}): Promise<void> {
    changes++;
    await cache.invalidate(slot.key);
    for (const field of [headers.location, headers['content-location']]) {
      const url = field && URL.parse(field, hop.request.url.href);
      if (!url || url.origin !== hop.request.url.origin) continue;
      await cache.invalidate(slotFor(cache, { ...hop.request, url }, hop.terms).key);
    }
  }

  return async (hop) => {
    const slot = slotFor(cache, hop.request, hop.terms);
    const reason = whyBypassed(hop.request);
    if (!reason) return get(hop, slot);

    let response: CachedResponse | undefined;
    try {
      response = await forward(hop, slot);
      return response.cache.outcome === 'hit'
        ? response
        : { ...response, cache: { outcome: 'bypass', reason } };
    } finally {
      const refused = response && response.status >= 400;
      if (!SAFE_METHODS.has(hop.request.method) && !refused)
        await invalidate(hop, slot, response?.headers);
    }
  };
}

function whyBypassed({ method, headers, body }: HttpRequest): string | undefined {
  if (method !== 'GET') return `${method} is never cached`;
  if (body) return 'the request has a body';
  if (forbidsStoring(headers)) return 'the request says no-store';
  const own = Object.keys(headers).find((name) => name === 'range' || name.startsWith('if-'));
  return own && `the request has its own ${own} header`;
}

function satisfies({ meta }: Entry, { request, terms }: Hop, slot: Slot): boolean {
  const now = Date.now();
  return (
    ageOf(meta, now) < (terms.cacheTtl ?? Infinity) &&
    isUsable(meta, request.headers, slot.fallback, now)
  );
}

function served(
  { meta, body }: Entry,
  outcome: CacheReport['outcome'],
  reason?: string,
): CachedResponse {
  const age = Math.floor(ageOf(meta, Math.max(Date.now(), meta.receivedAt)));
  return {
    status: meta.status,
    headers: { ...meta.headers, age: String(age) },
    body: { size: body.length, bytes: body },
    cache: { outcome, age, reason },
  };
}
