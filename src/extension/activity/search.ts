import { type AuditFilter, matcher } from '../../store/audit/filter.ts';
import { type AuditedCall, newestFirst } from '../../store/audit/record.ts';
import { sieveFor } from '../../store/audit/sieve.ts';
import type { Home } from '../../store/home.ts';
import type { Source } from './feed.ts';
import { RECENT_CALLS } from './recent-calls.ts';
import { MAX_NAMES, scanned } from './scanned.ts';

export interface Found {
  /** The latest matches, newest first. */
  calls: readonly AuditedCall[];
  matches: number;
  searched: number;
  progress: number;
}

export function searchCalls(home: Home, filter: AuditFilter): Source<Found> {
  const matches = matcher(filter);
  return scanned(
    home,
    {
      empty: () => ({ calls: [] as AuditedCall[], matches: 0 }),
      sieve: sieveFor(filter),
      add(sum, call) {
        if (!matches(call)) return;
        sum.matches++;
        if (sum.calls.push(call) > 2 * RECENT_CALLS) sum.calls = latest(sum.calls);
      },
    },
    ({ sum, ended, unended, progress }) => {
      const more = unended.filter(matches);
      return {
        calls: latest([...sum.calls, ...more]),
        matches: sum.matches + more.length,
        searched: ended + unended.length,
        progress,
      };
    },
  );
}

function latest(calls: AuditedCall[]): AuditedCall[] {
  return calls.sort(newestFirst).slice(0, RECENT_CALLS);
}

export interface Names {
  client: string[];
  tool: string[];
  progress: number;
}

/** The clients and tools that the log knows. */
export function namesInLog(home: Home): Source<Names> {
  const empty = () => ({ client: new Set<string>(), tool: new Set<string>() });
  function add({ client, tool }: ReturnType<typeof empty>, call: AuditedCall): void {
    if (client.size < MAX_NAMES) client.add(call.client);
    if (tool.size < MAX_NAMES) tool.add(call.tool_name);
  }
  return scanned(home, { empty, add }, ({ sum, unended, progress }) => {
    for (const call of unended) add(sum, call);
    return { client: [...sum.client], tool: [...sum.tool], progress };
  });
}
