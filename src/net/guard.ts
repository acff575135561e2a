import { unlessAborted } from '../contract/abort.ts';
import { type Address, fixedAddresses, parseAddress } from '../policy/address.ts';
import { decideOnAddresses, decideOnName, type Ruling } from '../policy/decide.ts';
import { matches } from '../policy/match.ts';
import type { Target } from '../policy/target.ts';
import { networkFailure } from './faults.ts';
import type { Scope } from './scope.ts';
import { settle } from './verdict.ts';

/** A target that the policy has let through. Nothing can be dialled without one. */
export interface Clearance {
  target: Target;
  /** The addresses that were checked. None if only the proxy can resolve the name. */
  addresses: readonly Address[];
  /** How long the name took to resolve, if it was looked up. */
  lookupMs?: number;
}

/** Names that no public DNS holds, so that a proxy would resolve them to something internal. */
const INTERNAL_NAME = /^[^.]+$|\.(internal|intranet|local|lan|corp|home|home\.arpa)$/;
const SOME_PRIVATE_ADDRESS = parseAddress('fc00::');

/** Settles what can be settled with no DNS query. */
export function screen(scope: Scope, target: Target): Promise<Ruling | undefined> {
  return settle(scope, target, (policy) => decideOnName(policy, target));
}

/** Decides on the name, resolves it once, and decides on every address. */
export async function clear(scope: Scope, target: Target, proxied = false): Promise<Clearance> {
  // Those of an earlier hop are not this target's.
  scope.note({ addresses: undefined });
  const byName = await screen(scope, target);
  if (byName) return { target, addresses: byName.addresses };

  const started = performance.now();
  const found = await resolve(scope, target.host).catch((error: unknown) => {
    if (proxied && !scope.signal.aborted) return [];
    throw error;
  });
  const lookupMs = performance.now() - started;
  scope.note({ addresses: found.map(({ text }) => text) });

  const presumed = found.length === 0 && INTERNAL_NAME.test(target.host);
  const { addresses } = await settle(scope, target, (policy) => {
    const ruling = decideOnAddresses(policy, target, presumed ? [SOME_PRIVATE_ADDRESS] : found);
    if (presumed && ruling.verdict === 'ask') ruling.reason = `${target.host} is an internal name`;
    return ruling;
  });
  return { target, addresses: presumed ? [] : addresses, lookupMs };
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
