import type { AuditedCall } from '../../store/audit/record.ts';
import type { Home } from '../../store/home.ts';
import {
  type Figures,
  RANGES,
  type Range,
  type Ranking,
  type Trends,
} from '../../webview/dashboard/protocol.ts';
import type { Source } from './feed.ts';
import { isHit, isLookup, standingOf } from './figures.ts';
import { MAX_NAMES, scanned } from './scanned.ts';

type Counts<Key> = Map<Key, number>;

/** The calls of one interval, in memory that does not grow with their number. */
type Bucket = {
  events: Counts<Exclude<keyof Figures, 'latency'>>;
  /** By the power of `LATENCY_STEP` that is nearest. */
  latencies: Counts<number>;
  tools: Counts<string>;
  clients: Counts<string>;
  deniedHosts: Counts<string>;
};

/** A percentile is then within 1% of the true one. */
const LATENCY_STEP = 1.02;
const SHORTEST_MS = 0.01;
const RANKED = 5;

export function trendsOver(home: Home, range: Range, now = Date.now): Source<Trends> {
  const { intervals, intervalMs } = RANGES[range];
  // So that days begin at the user's midnight.
  const zoneMs = new Date(now()).getTimezoneOffset() * 60_000;
  const startOf = (time: number) => time - ((time - zoneMs) % intervalMs);
  const firstStart = () => startOf(now()) - (intervals - 1) * intervalMs;

  function add(buckets: Map<number, Bucket>, call: AuditedCall): void {
    const start = startOf(Date.parse(call.time));
    const bucket = buckets.get(start) ?? emptyBucket();
    buckets.set(start, bucket);
    addCall(bucket, call);
  }

  const tally = { since: firstStart(), empty: () => new Map<number, Bucket>(), add };
  const source = scanned(home, tally, ({ sum, unended, progress }): Trends => {
    const first = firstStart();
    for (const start of sum.keys()) if (start < first) sum.delete(start);
    const open = tally.empty();
    for (const call of unended) add(open, call);

    const shown = Array.from({ length: intervals }, (_, index) => {
      const start = first + index * intervalMs;
      return { start, bucket: merged([sum.get(start), open.get(start)]) };
    });
    const total = merged(shown.map(({ bucket }) => bucket));
    return {
      total: figuresOf(total),
      intervals: shown.map(({ start, bucket }) => ({ start, ...figuresOf(bucket) })),
      tools: ranked(total.tools),
      clients: ranked(total.clients),
      deniedHosts: ranked(total.deniedHosts),
      progress,
    };
  });
  // The range moves on even while no calls come.
  return { ...source, stamp: () => `${firstStart()} ${source.stamp()}` };
}

function emptyBucket(): Bucket {
  return {
    events: new Map(),
    latencies: new Map(),
    tools: new Map(),
    clients: new Map(),
    deniedHosts: new Map(),
  };
}

function addCall({ events, latencies, tools, clients, deniedHosts }: Bucket, call: AuditedCall) {
  const { status, duration_ms, target } = call;
  count(events, 'calls');
  if (standingOf(call) === 'error') count(events, 'errors');
  if (status === 'DENIED') count(events, 'denied');
  if (status === 'RATE_LIMITED') count(events, 'limited');
  if (isLookup(call)) count(events, 'lookups');
  if (isHit(call)) count(events, 'hits');
  if (status === 'OK' && duration_ms !== null) {
    const power = Math.log(Math.max(SHORTEST_MS, duration_ms)) / Math.log(LATENCY_STEP);
    count(latencies, Math.round(power));
  }
  countName(tools, call.tool_name);
  countName(clients, call.client);
  const host = status === 'DENIED' && target && URL.parse(target)?.host;
  if (host) countName(deniedHosts, host);
}

function count<Key>(counts: Counts<Key>, key: Key, more = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + more);
}

function countName(counts: Counts<string>, name: string): void {
  if (counts.size < MAX_NAMES || counts.has(name)) count(counts, name);
}

function merged(buckets: (Bucket | undefined)[]): Bucket {
  const sum = emptyBucket();
  for (const bucket of buckets) {
    for (const part of Object.keys(sum) as (keyof Bucket)[])
      for (const [key, more] of bucket?.[part] ?? []) count<unknown>(sum[part], key, more);
  }
  return sum;
}

function figuresOf({ events, latencies }: Bucket): Figures {
  const none = { calls: 0, errors: 0, denied: 0, limited: 0, hits: 0, lookups: 0 };
  const sorted = [...latencies].sort(([a], [b]) => a - b);
  const timed = sorted.reduce((sum, [, calls]) => sum + calls, 0);

  function percentile(share: number): number {
    let left = Math.ceil(share * timed);
    const [power = 0] = sorted.find(([, calls]) => (left -= calls) <= 0) ?? [];
    return LATENCY_STEP ** power;
  }
  const latency = { median: percentile(0.5), p95: percentile(0.95), p99: percentile(0.99) };
  return { ...none, ...Object.fromEntries(events), ...(timed > 0 && { latency }) };
}

function ranked(counts: Counts<string>): Ranking {
  return [...counts].sort(([, a], [, b]) => b - a).slice(0, RANKED);
}
