import { oneLine } from '../../../contract/text.ts';
import { narrowestRule } from '../../../policy/narrowest.ts';
import type { NetworkPolicy } from '../../../policy/network-policy.ts';
import { hostAndPort, targetOf } from '../../../policy/target.ts';
import type { AuditedCall } from '../../../store/audit/record.ts';
import type { Suggestion } from '../../../webview/settings/protocol.ts';
import { redecide } from './replay.ts';

const MAX_SUGGESTIONS = 5;
const MAX_CLIENTS = 3;

/**
 * A rule for each origin and method that was refused and would be again, latest first. Like an
 * approval prompt, it never offers what a deny rule covers or a metadata address. Nor does it offer
 * a call that the user has turned down.
 */
export function suggestionsFor(policy: NetworkPolicy, calls: readonly AuditedCall[]): Suggestion[] {
  const found = new Map<string, Suggestion>();
  for (const call of calls) {
    const target = call.status === 'DENIED' && call.approval !== 'refused' && targetOf(call);
    if (!target) continue;
    const { verdict, reason } = redecide(policy, target, call.addresses);
    if (verdict !== 'ask') continue;

    const origin = narrowestRule(target.kind === 'http' ? { ...target, path: '' } : target);
    const rule = narrowestRule(target);
    const earlier = found.get(origin);
    found.set(origin, {
      rule: earlier ? sharedPrefix(earlier.rule, rule) : rule,
      host: hostAndPort(target),
      reason,
      calls: (earlier?.calls ?? 0) + 1,
      clients: [...new Set(earlier?.clients).add(oneLine(call.client, 40))].slice(0, MAX_CLIENTS),
    });
  }
  return [...found.values()].slice(0, MAX_SUGGESTIONS);
}

function sharedPrefix(one: string, other: string): string {
  const [segments, others] = [one.split('/'), other.split('/')];
  const end = segments.findIndex((segment, index) => segment !== others[index]);
  return end < 0 ? one : segments.slice(0, end).join('/');
}
