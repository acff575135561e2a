import type { AuditedCall } from '../../store/audit/record.ts';

export interface CallFigures {
  calls: number;
  /** Calls that the policy or a rate limit turned away. */
  refused: number;
  errors: number;
  /** Of the calls that succeeded: a refusal takes no time, and would flatter the rest. */
  latency?: { median: number; p95: number };
}

export interface CacheFigures {
  /** Answered from the cache, with or without asking the origin whether it had changed. */
  hits: number;
  /** Calls that could have been. */
  lookups: number;
}

export type Standing = 'running' | 'ok' | 'refused' | 'cancelled' | 'error';

export function standingOf({ status }: AuditedCall): Standing {
  if (status === 'RUNNING') return 'running';
  if (status === 'OK') return 'ok';
  if (status === 'CANCELLED') return 'cancelled';
  return status === 'DENIED' || status === 'RATE_LIMITED' ? 'refused' : 'error';
}

export function callFigures(calls: readonly AuditedCall[]): CallFigures {
  const withStanding = (standing: Standing) =>
    calls.filter((call) => standingOf(call) === standing);
  const durations = withStanding('ok')
    .flatMap((call) => call.duration_ms ?? [])
    .sort((a, b) => a - b);
  const percentile = (share: number) => durations[Math.ceil(share * durations.length) - 1] ?? 0;
  return {
    calls: calls.length,
    refused: withStanding('refused').length,
    errors: withStanding('error').length,
    latency: durations.length > 0 ? { median: percentile(0.5), p95: percentile(0.95) } : undefined,
  };
}

export const isLookup = ({ cache }: AuditedCall) => cache !== undefined && cache !== 'bypass';
export const isHit = ({ cache }: AuditedCall) => cache === 'hit' || cache === 'revalidated';

export function cacheFigures(calls: readonly AuditedCall[]): CacheFigures {
  return { hits: calls.filter(isHit).length, lookups: calls.filter(isLookup).length };
}
