import { type Address, fixedAddresses, isLocalhost } from './address.ts';
import { matching, mayMatchAddress } from './match.ts';
import type { NetworkPolicy } from './network-policy.ts';
import type { Rule } from './rule.ts';
import { hostAndPort, isHost, type Target } from './target.ts';

export interface Decision {
  /** `ask` is a refusal that the user may lift; `deny` is one that no prompt should offer to. */
  verdict: 'allow' | 'ask' | 'deny';
  /** The deciding rule as the user wrote it, or the default that applied. */
  rule: string;
  reason: string;
  /** The allow rule that would lift a refusal. */
  remedy?: string;
}

/** A decision, with the addresses that may be dialled under it. */
export interface Ruling extends Decision {
  addresses: readonly Address[];
}

const DEFAULT = 'default';

/**
 * The decision that can be made with no DNS query, if there is one. A refused name is never
 * looked up, since the query alone would carry it to whoever runs its domain.
 */
export function decideOnName(policy: NetworkPolicy, target: Target): Ruling | undefined {
  if (target.kind === 'http' && target.scheme !== 'http' && target.scheme !== 'https') {
    const reason = `the ${target.scheme}: scheme is never allowed; use https: or http:`;
    return { verdict: 'deny', rule: DEFAULT, reason, addresses: [] };
  }
  if (!isHost(target.host)) {
    return {
      verdict: 'deny',
      rule: DEFAULT,
      reason: 'its host is not a name or an address',
      addresses: [],
    };
  }
  const fixed = fixedAddresses(target.host);
  if (fixed) return decideOnAddresses(policy, target, fixed);

  const best = decide(policy, target);
  if (best.verdict === 'allow') return undefined;
  const open = best.verdict === 'ask' && policy.allow.some((rule) => mayMatchAddress(rule, target));
  return open ? undefined : { ...best, addresses: [] };
}

/** One denied address refuses the host. Otherwise those that are allowed may be dialled. */
export function decideOnAddresses(
  policy: NetworkPolicy,
  target: Target,
  addresses: readonly Address[],
): Ruling {
  const decisions = addresses.map((address) => decide(policy, target, address));
  const decision =
    decisions.find(({ verdict }) => verdict === 'deny') ??
    decisions.find(({ verdict }) => verdict === 'allow') ??
    decisions[0] ??
    decide(policy, target);
  const allowed = addresses.filter((_, index) => decisions[index]?.verdict === 'allow');
  return { addresses: decision.verdict === 'allow' ? allowed : [], ...decision };
}

/** With no address, decides as if the name were public. */
function decide(policy: NetworkPolicy, target: Target, address?: Address): Decision {
  const [denial] = matching(policy.deny, target, address);
  if (denial) return { verdict: 'deny', rule: denial.text, reason: 'a deny rule matches' };

  const blockedPort = address?.class === 'loopback' && policy.blockedLocalPorts.has(target.port);
  const permit = matching(policy.allow, target, address).find(
    (rule) => reaches(rule, address) && (!blockedPort || rule.port !== undefined),
  );
  if (permit) return { verdict: 'allow', rule: permit.text, reason: 'an allow rule matches' };

  const remedy = hostAndPort(target);
  if (address?.class === 'link-local') {
    const reason = `${whereIs(target, address)}, where cloud metadata services hand out credentials`;
    const byAddress = hostAndPort({ host: address.ip.toString(), port: target.port });
    return { verdict: 'deny', rule: DEFAULT, reason, remedy: byAddress };
  }
  if (blockedPort) {
    const reason = `port ${target.port} is in network.blockedLocalPorts`;
    return { verdict: 'ask', rule: 'network.blockedLocalPorts', reason, remedy };
  }
  if (policy.mode === 'allowlistOnly') {
    const reason = 'network.mode is allowlistOnly and no allow rule matches';
    return { verdict: 'ask', rule: 'network.mode', reason, remedy };
  }
  const reason = whyRuleIsNeeded(policy, target, address);
  if (reason) {
    return {
      verdict: 'ask',
      rule: DEFAULT,
      reason: `${reason}, and no allow rule covers it`,
      remedy,
    };
  }
  const allowed = target.kind === 'probe' ? 'a port check' : 'HTTPS to a public address';
  return { verdict: 'allow', rule: DEFAULT, reason: `${allowed} needs no rule` };
}

/** Whether a rule is specific enough for this class of address. */
function reaches({ host }: Rule, address?: Address): boolean {
  if (!address || address.class === 'public') return true;
  if (address.class === 'link-local') return host.kind === 'range' && host.single;
  // No stranger can register a name under .localhost, so that wildcard names this machine.
  if (host.kind === 'subdomains') return isLocalhost(host.suffix);
  return host.kind === 'name' || host.kind === 'range';
}

function whyRuleIsNeeded(
  policy: NetworkPolicy,
  target: Target,
  address?: Address,
): string | undefined {
  const localTcp = !policy.exposed && target.kind !== 'http' && address?.class === 'loopback';
  if (address && address.class !== 'public' && !localTcp) return whereIs(target, address);
  if (target.kind === 'send') return 'it would send data over TCP';
  if (target.kind === 'http' && target.scheme === 'http') return 'it is plain HTTP';
  return undefined;
}

function whereIs({ host }: Target, address: Address): string {
  const subject = host === address.text ? host : `${host} resolves to ${address.text}, which`;
  return `${subject} is in the ${address.class} range ${address.range}`;
}
