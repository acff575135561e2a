import { type Answer, isApproval, type Request } from '../contract/approval.ts';
import { Failure } from '../contract/failure.ts';
import type { Decision, Ruling } from '../policy/decide.ts';
import { narrowestRule } from '../policy/narrowest.ts';
import type { NetworkPolicy } from '../policy/network-policy.ts';
import { parseRule } from '../policy/rule.ts';
import { accessOf, describeTarget, hostAndPort, type Target, urlOf } from '../policy/target.ts';
import type { Scope } from './scope.ts';

/**
 * Acts on a decision, and asks the user where it allows that. An approval counts as an allow rule
 * for this call, so it lifts no more than a rule could, and a deny rule still wins.
 */
export async function settle<Outcome extends Ruling | undefined>(
  scope: Scope,
  target: Target,
  decide: (policy: NetworkPolicy) => Outcome,
): Promise<Outcome> {
  const decideNow = () => decide(policyFor(scope));
  let ruling = decideNow();
  let answer: Answer | undefined;
  if (ruling?.verdict === 'ask') {
    record(scope, target, ruling);
    answer = await scope.ask(requestFor(target, ruling), () => decideNow()?.verdict === 'ask');
    if (isApproval(answer)) {
      const rule = await parseRule(hostAndPort(target), 'allow');
      scope.approved.push({ ...rule, text: APPROVAL });
    }
    ruling = decideNow();
  }
  if (ruling) uphold(scope, target, ruling, answer);
  return ruling;
}

/** Stands in the audit where a rule would. */
const APPROVAL = 'approval';

function policyFor({ settings: { policy }, approved }: Scope): NetworkPolicy {
  return approved.length === 0 ? policy : { ...policy, allow: [...policy.allow, ...approved] };
}

function requestFor(target: Target, { reason }: Decision): Request {
  return {
    target: describeTarget(target),
    reason,
    scope: describeTarget(target.kind === 'http' ? { ...target, path: '/*' } : target),
    subject: hostAndPort(target),
    rule: narrowestRule(target),
  };
}

function record(scope: Scope, target: Target, decision: Decision): void {
  const { verdict, rule, remedy } = decision;
  const reason = rule === APPROVAL ? 'the user allowed it' : decision.reason;
  scope.note({ target: urlOf(target), access: accessOf(target), verdict, rule, reason, remedy });
}

/** Puts a decision on record, and throws unless it allows. */
export function uphold(scope: Scope, target: Target, decision: Decision, answer?: Answer): void {
  record(scope, target, decision);
  const { verdict, rule, reason, remedy } = decision;
  if (verdict === 'allow') return;

  const next = remedy
    ? `The user can allow it by adding "${remedy}" to network.allow in the Toolgate settings.`
    : rule !== 'default' &&
      `The rule is "${rule}" in network.deny, which only the user can change.`;
  const what = target.kind === 'http' ? describeTarget(target) : urlOf(target);
  const sentences = [`${what} is refused: ${reason}.`, answer?.remark, next];
  throw new Failure('DENIED', sentences.filter(Boolean).join(' '), { rule, remedy });
}
