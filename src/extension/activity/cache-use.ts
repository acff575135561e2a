import { oncePer } from '../../contract/lazy.ts';
import { redactText } from '../../policy/redact.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { CacheLabel } from '../../store/cache/files.ts';
import { requestedUrl } from './recorded.ts';

export interface Savings {
  /** Hits. A revalidation still asks the origin. */
  requests: number;
  ms: number;
}

/** A call's start and duration are each rounded. */
const ROUNDING_MS = 2;

const urlOf = oncePer(servedUrl);

/** A hit saved what fetching its target took on average. With no such fetch on record, nothing. */
export function savingsOf(calls: readonly AuditedCall[]): Savings {
  const fetches = new Map<string | undefined, { count: number; ms: number }>();
  for (const { cache, target, duration_ms } of calls) {
    if (cache !== 'miss' || duration_ms === null) continue;
    const { count, ms } = fetches.get(target) ?? { count: 0, ms: 0 };
    fetches.set(target, { count: count + 1, ms: ms + duration_ms });
  }
  const saved = calls
    .filter(({ cache }) => cache === 'hit')
    .map(({ target, duration_ms }) => {
      const fetched = fetches.get(target);
      return fetched ? Math.max(0, fetched.ms / fetched.count - (duration_ms ?? 0)) : 0;
    });
  return { requests: saved.length, ms: saved.reduce((sum, ms) => sum + ms, 0) };
}

/** Counts the hits on an entry's URL since it was stored. The audit has them, so a hit writes nothing. */
export function hitCounter(calls: readonly AuditedCall[]): (entry: CacheLabel) => number {
  const ends = new Map<string, number[]>();
  for (const call of calls) {
    if (call.cache !== 'hit') continue;
    const url = urlOf(call);
    const times = ends.get(url) ?? [];
    times.push(Date.parse(call.time) + (call.waited_ms ?? 0) + (call.duration_ms ?? 0));
    ends.set(url, times);
  }
  return ({ url, storedAt }) =>
    ends.get(url)?.filter((end) => end + ROUNDING_MS >= storedAt).length ?? 0;
}

/** As an entry's label has it. The target has no query, and after a redirect that is all we know. */
function servedUrl(call: AuditedCall): string {
  const { target = '' } = call;
  const url = requestedUrl(call);
  return url && url.origin + url.pathname === target ? redactText(target + url.search) : target;
}
