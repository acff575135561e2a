import { describe, expect, test } from 'vitest';
import { formatBytes, formatDuration, inert, oneLine } from '../../src/contract/text.ts';
import { callReport } from '../../src/extension/activity/call-report.ts';
import { cacheFigures, callFigures } from '../../src/extension/activity/figures.ts';
import { RECENT_CALLS } from '../../src/extension/activity/recent-calls.ts';
import { renderReport } from '../../src/extension/reports/report.ts';
import { auditContent } from '../../src/extension/views/audit-view.ts';
import type { AuditedCall } from '../../src/store/audit/record.ts';

function call(facts: Partial<AuditedCall> = {}): AuditedCall {
  return {
    time: '2027-01-01T00:00:00.000Z',
    request_id: 'id',
    client: 'agent',
    tool_name: 'http_request',
    arguments: {},
    status: 'OK',
    duration_ms: 1,
    pid: 1,
    ...facts,
  };
}

describe('figures', () => {
  test('refusals are not errors, and only successes have a latency', () => {
    const statuses = ['DENIED', 'RATE_LIMITED', 'TIMEOUT', 'UNKNOWN', 'CANCELLED'] as const;
    const calls = [
      ...[100, 9, 20].map((duration_ms) => call({ duration_ms })),
      ...statuses.map((status) => call({ status, duration_ms: 5000 })),
    ];
    const latency = { median: 20, p95: 100 };
    expect(callFigures(calls)).toEqual({ calls: 8, refused: 2, errors: 2, latency });
  });

  test('a bypass is not a lookup', () => {
    const outcomes = ['hit', 'revalidated', 'miss', 'bypass', undefined] as const;
    expect(cacheFigures(outcomes.map((cache) => call({ cache })))).toEqual({ hits: 2, lookups: 3 });
  });

  test('a call with no target is told apart by its result', () => {
    const data = [{ ...call(), target: undefined, summary: 'git exited with 0' }];
    expect(auditContent({ kind: 'ready', data }, 50)?.rows[0].description).toContain('git exited');
  });

  test('the audit view says when it holds only the latest calls', () => {
    const of = (length: number) =>
      auditContent({ kind: 'ready', data: Array.from({ length }, () => call()) }, 50);
    expect(of(3)?.description).toBe('3 calls');
    expect(of(RECENT_CALLS)?.description).toBe('last 1,000 calls');
    expect(of(RECENT_CALLS)?.rows.at(-1)?.command).toBe('toolgate.showOlderCalls');
  });
});

describe('text', () => {
  test('cannot become a link or an icon', () => {
    expect(inert('[run](command:x) $(check) f(x)')).not.toMatch(/\]\(|\$\(/);
    expect(inert('f(x) [::1]:80')).toBe('f(x) [::1]:80');
  });

  test('loses line breaks and reordering marks, and is bounded', () => {
    expect(oneLine('a\r\nb\u202ec')).toBe('a b c');
    expect(oneLine('abcdef', 4)).toBe('abc…');
  });

  test('gives sizes and times in a fitting unit', () => {
    expect([0, 1536, 2 ** 28].map(formatBytes)).toEqual(['0 B', '1.5 KB', '256 MB']);
    expect([0.44, 12.6, 999.7].map(formatDuration)).toEqual(['0.4 ms', '13 ms', '1 s']);
  });
});

describe('reports', () => {
  test("do not let a client's name pose as a fact", () => {
    const text = renderReport(callReport(call({ client: 'agent\nVerdict  allow' })));
    expect(text).not.toMatch(/^Verdict/m);
  });
});
