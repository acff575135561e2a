import { unlessAborted } from '../../contract/abort.ts';
import { Failure } from '../../contract/failure.ts';
import {
  type Entry,
  type HttpCache,
  lookUp,
  type Slot,
  served,
  slotFor,
  store,
  type Terms,
  whyBypassed,
  whyNotStorable,
  whyNotWhole,
} from './cache-slot.ts';
import { type Flight, trackFlights } from './flights.ts';
import {
  ageOf,
  conditionsFor,
  isUsable,
  isUsableOnError,
  lifetimeOf,
  refreshedHeaders,
} from './freshness.ts';
import { asksForPause, heldResponse, hold } from './hold.ts';
import {
  type CachedResponse,
  type Headers,
  type HttpRequest,
  type HttpResponse,
  SAFE_METHODS,
} from './message.ts';

/** One hop of a request that the policy has cleared. */
export interface Hop {
  request: HttpRequest;
  terms: Terms;
  signal: AbortSignal;
  send(
    request: HttpRequest,
    onHead?: (status: number, headers: Headers) => void,
  ): Promise<HttpResponse>;
}

const ORIGIN_ERRORS = new Set([500, 502, 503, 504]);

/** Answers hops from the cache where it can, and keeps the cache true to what origins say. */
export function throughCache(cache: HttpCache): (hop: Hop) => Promise<CachedResponse> {
  const flights = trackFlights();

  async function get(hop: Hop, slot: Slot): Promise<CachedResponse> {
    const forced = hop.terms.cacheTtl === 0;
    const entry = forced ? undefined : await lookUp(cache, slot.key, slot);
    if (entry && satisfies(entry, hop, slot)) return served(entry);

    const ahead = !forced && flights.ahead(slot);
    if (ahead) return unlessAborted(ahead, hop.signal).then(() => get(hop, slot));

    const flight = flights.start(slot);
    try {
      return await refresh(hop, slot, flight, entry);
    } catch (error) {
      if (!hop.signal.aborted) flight.setShared(false);
      const stale = isUnreachable(error) && standIn(entry, slot, 'the origin cannot be reached');
      if (stale) return stale;
      throw error;
    } finally {
      flight.land();
    }
  }

  /** Asks the origin, with the stale entry's validators if there is one, and stores the answer. */
  async function refresh(
    hop: Hop,
    slot: Slot,
    flight: Flight,
    entry?: Entry,
  ): Promise<CachedResponse> {
    const held = hop.terms.isPublic && (await heldResponse(cache, slot, 'GET'));
    if (held) return standInFor(held, entry, slot) ?? held;

    const conditions = entry && conditionsFor(entry.meta);
    const { request } = hop;
    const asking = conditions
      ? { ...request, headers: { ...request.headers, ...conditions } }
      : request;
    let unfit: string | undefined;
    const response = await hop.send(asking, (status, headers) => {
      unfit =
        status === 304
          ? undefined
          : whyNotStorable(slot, { status, headers, receivedAt: Date.now() });
      // The body may take long, and those who wait could not use it.
      if (unfit) flight.setShared(false);
    });
    if (hop.terms.isPublic && asksForPause(response)) await hold(cache, slot, response);

    if (entry && response.status === 304) {
      const headers = refreshedHeaders(entry.meta.headers, response.headers);
      const confirmed = { ...served(entry), headers, protocol: response.protocol };
      // What kept the entry off the disk, such as a cookie, need not show in its stored fields.
      const confidential = slot.confidential || entry.label.heldBy !== undefined;
      await keep(hop, { ...slot, confidential }, flight, confirmed, entry);
      return { ...confirmed, cache: { outcome: 'revalidated', age: 0 } };
    }
    const stale = standInFor(response, entry, slot);
    if (stale) {
      flight.setShared(false);
      return stale;
    }
    const notKept = await keep(hop, slot, flight, response, entry, unfit);
    const reason = hop.terms.cacheTtl === 0 ? 'cache_ttl is 0' : notKept;
    return { cache: reason ? { outcome: 'bypass', reason } : { outcome: 'miss' }, ...response };
  }

  /** Stores a response, or returns why not. */
  async function keep(
    hop: Hop,
    slot: Slot,
    flight: Flight,
    response: HttpResponse,
    older: Entry | undefined,
    unfit?: string,
  ) {
    const stored = { receivedAt: Date.now(), ...response };
    const reason =
      unfit ??
      whyNotStorable(slot, stored) ??
      whyNotWhole(cache, response) ??
      (flight.overtaken ? 'the resource was changed meanwhile' : undefined);
    if (reason) {
      flight.setShared(false);
      // An older entry must not outlive its replacement. An error replaces nothing.
      const mayHaveOlder = older !== undefined || hop.terms.cacheTtl === 0;
      if (mayHaveOlder && response.status < 429) await cache.remove(slot.key);
      return reason;
    }
    const seconds = lifetimeOf(stored, slot.fallback) - ageOf(stored, stored.receivedAt);
    const fault = await store(cache, slot.key, slot, stored, seconds);
    flight.setShared(!fault && satisfies({ meta: stored }, hop, slot));
    return fault;
  }

  async function pass(hop: Hop, slot: Slot, reason: string): Promise<CachedResponse> {
    const { request, terms } = hop;
    const held = terms.isPublic && (await heldResponse(cache, slot, request.method));
    if (held) return held;

    let response: HttpResponse | undefined;
    try {
      response = await hop.send(request);
      if (terms.isPublic && asksForPause(response)) await hold(cache, slot, response);
      return { cache: { outcome: 'bypass', reason }, ...response };
    } finally {
      // A write that got no answer may still have taken effect.
      const refused = response && response.status >= 400;
      if (!SAFE_METHODS.has(request.method) && !refused)
        await invalidate(hop, slot, response?.headers);
    }
  }

  /** RFC 9111, section 4.4. */
  async function invalidate(
    { request, terms }: Hop,
    slot: Slot,
    headers: Headers = {},
  ): Promise<void> {
    const related = [headers.location, headers['content-location']].flatMap((field) => {
      const url = field && URL.parse(field, request.url.href);
      return url && url.origin === request.url.origin
        ? slotFor(cache, { ...request, url }, terms)
        : [];
    });
    for (const changed of [slot, ...related]) {
      flights.overtake(changed);
      await cache.invalidate(changed.key);
    }
  }

  return (hop) => {
    const slot = slotFor(cache, hop.request, hop.terms);
    const reason = whyBypassed(hop.request);
    return reason ? pass(hop, slot, reason) : get(hop, slot);
  };
}

function satisfies({ meta }: Pick<Entry, 'meta'>, { request, terms }: Hop, slot: Slot): boolean {
  const now = Date.now();
  // A forced request does not read the cache, but others may read what it stores.
  const youngEnough = !terms.cacheTtl || ageOf(meta, now) < terms.cacheTtl;
  return youngEnough && isUsable(meta, request.headers, slot.fallback, now);
}

/** The stale entry, if its stale-if-error covers this moment. */
function standIn(entry: Entry | undefined, slot: Slot, when: string): CachedResponse | undefined {
  return entry && isUsableOnError(entry.meta, slot.fallback, Date.now())
    ? served(entry, `stale, as the response allows when ${when}`)
    : undefined;
}

function standInFor({ status }: HttpResponse, entry: Entry | undefined, slot: Slot) {
  return ORIGIN_ERRORS.has(status)
    ? standIn(entry, slot, `the origin answers ${status}`)
    : undefined;
}

function isUnreachable(error: unknown): boolean {
  return error instanceof Failure && (error.code === 'NETWORK' || error.code === 'TIMEOUT');
}
