import type { Outcome } from '../../../config/parse.ts';
import { oneLine } from '../../../contract/text.ts';
import { parseAddress } from '../../../policy/address.ts';
import { type Decision, decideOnAddresses, decideOnName } from '../../../policy/decide.ts';
import type { NetworkPolicy } from '../../../policy/network-policy.ts';
import { describeTarget, type Target, targetOf } from '../../../policy/target.ts';
import type { AuditedCall } from '../../../store/audit/record.ts';
import type { Settings } from '../../../store/config-file.ts';
import type { Preview, Shift } from '../../../webview/settings/protocol.ts';

const MAX_SHIFTS = 50;
const ORDER = ['deny', 'ask', 'allow'];

type Replayed = Pick<Shift, 'rule' | 'caveat'> & Pick<Decision, 'verdict'>;

/** Decides as the guard does, on the addresses that the audit holds in place of a DNS query. */
export function redecide(
  policy: NetworkPolicy,
  target: Target,
  addresses: readonly string[] = [],
): Decision & { caveat?: string } {
  const byName = decideOnName(policy, target);
  if (byName) return byName;
  const ruling = decideOnAddresses(policy, target, addresses.map(parseAddress));
  return addresses.length > 0 ? ruling : { ...ruling, caveat: 'if its address is public' };
}

/** Which of these calls the draft would decide otherwise than the saved settings do. */
export function previewOf(
  saved: Outcome<Settings>,
  draft: Settings,
  calls: readonly AuditedCall[],
): Preview {
  // The others never came as far as the policy, or are not through it yet.
  const judged = calls.filter(({ status, verdict }) => verdict !== undefined || status === 'OK');
  const totals = { allow: 0, ask: 0, deny: 0 };
  const shifts = new Map<string, Shift>();
  for (const call of judged) {
    const before = saved.ok ? replay(saved.value, call) : undefined;
    const { verdict: to, rule, caveat = before?.caveat } = replay(draft, call);
    const from = before?.verdict ?? 'deny';
    if (from === to) continue;

    const place = targetOf(call);
    const target = oneLine(place ? describeTarget(place) : call.tool_name);
    const key = [target, from, to, rule].join('\n');
    shifts.set(key, { target, from, to, rule, caveat, calls: (shifts.get(key)?.calls ?? 0) + 1 });
    totals[to]++;
  }
  const sorted = [...shifts.values()].sort(
    (a, b) => ORDER.indexOf(a.to) - ORDER.indexOf(b.to) || b.calls - a.calls,
  );
  const omitted = sorted.splice(MAX_SHIFTS).length;
  return { replayed: judged.length, totals, shifts: sorted, omitted };
}

function replay({ config, policy }: Settings, call: AuditedCall): Replayed {
  const rule = `tools.${call.tool_name}`;
  const access = config.tools[call.tool_name];
  if (access === 'off') return { verdict: 'deny', rule };

  const target = targetOf(call);
  // A call that a switch stopped has no target on record.
  const caveat = call.status === 'DENIED' ? 'if the rules allow its target' : undefined;
  const decided: Replayed = target
    ? redecide(policy, target, call.addresses)
    : { verdict: 'allow', rule, caveat };
  return access === 'ask' && decided.verdict === 'allow'
    ? { ...decided, verdict: 'ask', rule }
    : decided;
}
