import { Failure } from '../../contract/failure.ts';
import { type HttpCache, lookUp, type Slot, served, store, whyNotWhole } from './cache-slot.ts';
import { holdSeconds } from './freshness.ts';
import type { CachedResponse, HttpResponse } from './message.ts';

/*
 * A public origin's 429 or 503 answers for it until its Retry-After, whatever the caller says of
 * freshness, so that a retrying agent cannot hammer it.
 */

/** The held response for a GET. Any other method is refused, since it would seem to have been sent. */
export async function heldResponse(
  cache: HttpCache,
  slot: Slot,
  method: string,
): Promise<CachedResponse | undefined> {
  const held = await lookUp(cache, slot.holdKey(), slot);
  const now = Date.now();
  if (!held || now < held.label.storedAt || now >= held.label.freshUntil) return undefined;

  const wait = Math.ceil((held.label.freshUntil - now) / 1000);
  const why = `the origin answered ${held.meta.status}, and is not asked again for ${wait} s`;
  if (method === 'GET') return served(held, why);
  throw new Failure('RATE_LIMITED', `Nothing was sent: ${why}. Retry after that.`, {
    retry_after: wait,
  });
}

export function asksForPause({ status }: HttpResponse): boolean {
  return status === 429 || status === 503;
}

export async function hold(cache: HttpCache, slot: Slot, response: HttpResponse): Promise<void> {
  const body = whyNotWhole(cache, response) ? { size: 0, bytes: Buffer.alloc(0) } : response.body;
  const stored = { ...response, body, receivedAt: Date.now() };
  await store(cache, slot.holdKey(), slot, stored, holdSeconds(stored));
}
