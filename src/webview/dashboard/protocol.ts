import type { AuditFilter } from '../../store/audit/filter.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** A range is so many intervals, of which the last is still under way. */
export const RANGES = {
  quarter: { label: '15 minutes', intervals: 30, intervalMs: MINUTE_MS / 2, step: '30 seconds' },
  hour: { label: 'hour', intervals: 30, intervalMs: 2 * MINUTE_MS, step: '2 minutes' },
  day: { label: '24 hours', intervals: 48, intervalMs: HOUR_MS / 2, step: '30 minutes' },
  week: { label: '7 days', intervals: 42, intervalMs: 4 * HOUR_MS, step: '4 hours' },
  month: { label: '30 days', intervals: 30, intervalMs: 24 * HOUR_MS, step: 'a day' },
};

export type Range = keyof typeof RANGES;

export interface Figures {
  calls: number;
  errors: number;
  denied: number;
  limited: number;
  /** Answered from the cache, with or without asking the origin whether it had changed. */
  hits: number;
  lookups: number;
  /** Milliseconds, of the calls that succeeded. */
  latency?: { median: number; p95: number; p99: number };
}

export interface Interval extends Figures {
  start: number;
}

/** The names that come up most, with how often. */
export type Ranking = [name: string, calls: number][];

export interface Trends {
  total: Figures;
  intervals: Interval[];
  tools: Ranking;
  clients: Ranking;
  deniedHosts: Ranking;
  /** The share of the log that has been read, from 0 to 1. */
  progress: number;
}

export interface DashboardPage {
  state: { range: Range; trends?: Trends; fault?: string };
  requests: {
    setRange(range: Range): void;
    showCalls(filter: AuditFilter): Promise<void>;
  };
}
