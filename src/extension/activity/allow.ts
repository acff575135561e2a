import type { Config } from '../../config/schema.ts';
import { parseAddress } from '../../policy/address.ts';
import { decideOnAddresses, decideOnName } from '../../policy/decide.ts';
import { narrowestRule } from '../../policy/narrowest.ts';
import { compilePolicy } from '../../policy/network-policy.ts';
import { hostAndPort, type Target, targetOf } from '../../policy/target.ts';
import type { AuditedCall } from '../../store/audit/record.ts';

export type Offer =
  { kind: 'rules'; rules: { rule: string; covers: string }[] } | { kind: 'none'; why: string };

/** The target of a refusal that the user may lift. A `deny` verdict is never one. */
export function liftableTarget(call: AuditedCall): Target | undefined {
  return call.status === 'DENIED' && call.verdict === 'ask' ? targetOf(call) : undefined;
}

/** The rules that would admit a refused call, narrowest first, under the settings of now. */
export async function offerFor(call: AuditedCall, network?: Config['network']): Promise<Offer> {
  const target = liftableTarget(call);
  if (!target) return { kind: 'none', why: 'This call has no refusal that can be lifted here.' };
  const host = hostAndPort(target);
  const policy = network && (await compilePolicy(network));
  if (!policy?.ok) return { kind: 'none', why: 'The settings have an error. Fix that first.' };

  const addresses = call.addresses?.map(parseAddress) ?? [];
  const ruling =
    decideOnName(policy.value, target) ?? decideOnAddresses(policy.value, target, addresses);
  if (ruling.verdict === 'allow') return { kind: 'none', why: `${host} is already allowed.` };
  if (ruling.verdict === 'deny')
    return { kind: 'none', why: `${host} cannot be allowed here: ${ruling.reason}.` };

  const narrow = target.kind === 'http' ? 'This method, at this path and below' : 'TCP only';
  return {
    kind: 'rules',
    rules: [
      { rule: narrowestRule(target), covers: narrow },
      { rule: host, covers: 'Anything at this host and port' },
    ],
  };
}
