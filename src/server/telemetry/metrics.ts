import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { PRODUCT } from '../../contract/product.ts';
import type { Observer } from '../../engine/observer.ts';

/** What is looked up for each scrape. */
export interface Standing {
  isHealthy: boolean;
  tools: number;
  sessions: number;
}

export interface Metrics {
  observe: Observer;
  /** From 0 to 1. As in the editor, a revalidation is a hit and a bypass is no look-up. */
  cacheHitRate(): number;
  contentType: string;
  /** In Prometheus's text format. */
  render(standing: Standing): Promise<string>;
}

/** A hosted server can make up new tools without end, and a series is never dropped. */
export const MAX_TOOL_LABELS = 500;
const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120];

export function openMetrics(): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string) => ({ name, help, registers: [registry] });

  const calls = new Counter({
    ...named('toolgate_calls_total', 'Calls that have ended, with the steps of workflows.'),
    labelNames: ['tool', 'status'],
  });
  const durations = new Histogram({
    ...named('toolgate_call_duration_seconds', 'Time of a call, less any wait for approval.'),
    labelNames: ['tool'],
    buckets: BUCKETS,
  });
  const cacheUses = new Counter({
    ...named('toolgate_cache_requests_total', 'Calls by what the HTTP cache did for them.'),
    labelNames: ['result'],
  });
  const running = new Gauge(named('toolgate_calls_in_flight', 'Calls that are running.'));
  const healthy = new Gauge(named('toolgate_healthy', '1 if /health says UP, else 0.'));
  const tools = new Gauge(named('toolgate_tools', 'Tools on offer.'));
  const sessions = new Gauge(named('toolgate_sessions', 'Open sessions and WebSockets.'));
  new Gauge({ ...named('toolgate_build_info', 'Always 1.'), labelNames: ['version'] }).set(
    { version: PRODUCT.version },
    1,
  );

  // The library's own process metrics would wake an idle service 100 times a second.
  const cpu = new Counter(named('process_cpu_seconds_total', 'User and system CPU time.'));
  const resident = new Gauge(named('process_resident_memory_bytes', 'Resident memory.'));
  const heap = new Gauge(named('nodejs_heap_size_used_bytes', 'JavaScript heap in use.'));
  new Gauge(named('process_start_time_seconds', 'Start, in Unix time.')).set(
    performance.timeOrigin / 1000,
  );

  const labelled = new Set<string>();
  let hits = 0;
  let lookups = 0;

  function labelOf(tool?: string): string {
    if (tool === undefined) return '(unknown)';
    if (labelled.size < MAX_TOOL_LABELS) labelled.add(tool);
    return labelled.has(tool) ? tool : '(other)';
  }

  return {
    observe(call) {
      running.inc();
      return ({ status, duration_ms, cache }) => {
        const tool = labelOf(call.tool);
        running.dec();
        calls.inc({ tool, status });
        durations.observe({ tool }, duration_ms / 1000);
        if (!cache) return;
        cacheUses.inc({ result: cache });
        if (cache !== 'bypass') lookups++;
        if (cache === 'hit' || cache === 'revalidated') hits++;
      };
    },
    cacheHitRate: () => (lookups === 0 ? 0 : Number((hits / lookups).toFixed(4))),
    contentType: registry.contentType,
    render(standing) {
      healthy.set(Number(standing.isHealthy));
      tools.set(standing.tools);
      sessions.set(standing.sessions);
      const { user, system } = process.cpuUsage();
      cpu.reset();
      cpu.inc((user + system) / 1e6);
      const { rss, heapUsed } = process.memoryUsage();
      resident.set(rss);
      heap.set(heapUsed);
      return registry.metrics();
    },
  };
}
