import { unlessAborted } from '../contract/abort.ts';
import { Failure } from '../contract/failure.ts';
import { type Address, fixedAddresses, parseAddress } from '../policy/address.ts';
import { decideOnAddresses, decideOnName, type Ruling } from '../policy/decide.ts';
import { matches } from '../policy/match.ts';
import { accessOf, type Target, urlOf } from '../policy/target.ts';
import { networkFailure } from './faults.ts';
import type { Scope } from './scope.ts';

/** A target that the policy has let through. Nothing can be dialled without one. */
export interface Clearance {
  target: Target;
  /** The addresses that were checked. None if only the proxy can resolve the name. */
  addresses: readonly Address[];
}

/** Names that no public DNS holds, so that a proxy would resolve them to something internal. */
const INTERNAL_NAME = /^[^.]+$|\.(internal|intranet|local|lan|corp|home|home\.arpa)$/;
const SOME_PRIVATE_ADDRESS = parseAddress('fc00::');

/** Refuses a target that can be refused with no DNS query. */
export function screen(scope: Scope, target: Target): Ruling | undefined {
  const ruling = decideOnName(scope.settings.policy, target);
  if (ruling) uphold(scope, target, ruling);
  return ruling;
}

/** Decides on the name, resolves it once, and decides on every address. */
export async function clear(scope: Scope, target: Target, proxied = false): Promise<Clearance> {
  // Those of an earlier hop are not this target's.
  scope.note({ addresses: undefined });
  const byName = screen(scope, target);
  if (byName) return { target, addresses: byName.addresses };

  const found = await resolve(scope, target.host).catch((error: unknown) => {
    if (proxied && !scope.signal.aborted) return [];
    throw error;
  });
  scope.note({ addresses: found.map(({ text }) => text) });
  const presumed = found.length === 0 && INTERNAL_NAME.test(target.host);
  const ruling = decideOnAddresses(
    scope.settings.policy,
    target,
    presumed ? [SOME_PRIVATE_ADDRESS] : found,
  );
  if (presumed && ruling.verdict === 'ask') ruling.reason = `${target.host} is an internal name`;
  uphold(scope, target, ruling);
  return { target, addresses: presumed ? [] : ruling.addresses };
}

export async function resolve(scope: Scope, host: string): Promise<readonly Address[]> {
  try {
    return (
      fixedAddresses(host) ??
      (await unlessAborted(scope.resolve(host), scope.signal)).map(parseAddress)
    );
  } catch (error) {
    throw networkFailure('DNS', host, error, scope.signal);
  }
}

export function isPublic({ target, addresses }: Clearance): boolean {
  if (addresses.length === 0) return !INTERNAL_NAME.test(target.host);
  return addresses.every((address) => address.class === 'public');
}

export function clientCertificateFor(scope: Scope, { target, addresses }: Clearance) {
  const { clientCertificates } = scope.settings.policy;
  return clientCertificates.find((entry) => matches(entry, target, addresses[0]));
}

/** Counts a request that is about to reach a host against that host's limits. */
export async function chargeHost(scope: Scope, { target, addresses }: Clearance): Promise<void> {
  for (const limit of scope.settings.policy.hostRateLimits) {
    if (!matches(limit, target, addresses[0])) continue;
    await scope.limiter.enforce('network.hostRateLimits', limit.text, limit.rate);
  }
}

function uphold(scope: Scope, target: Target, { verdict, rule, reason, remedy }: Ruling): void {
  const place = urlOf(target);
  scope.note({ target: place, access: accessOf(target), verdict, rule, reason, remedy });
  if (verdict === 'allow') return;

  const next = remedy
    ? `The user can allow it by adding "${remedy}" to network.allow in the Toolgate settings.`
    : rule === 'default'
      ? ''
      : `The rule is "${rule}" in network.deny, which only the user can change.`;
  const what = target.kind === 'http' ? `${target.method} ${place}` : place;
  throw new Failure('DENIED', `${what} is refused: ${reason}. ${next}`.trim(), { rule, remedy });
}
