import type { Outcome } from '../config/parse.ts';
import type { Config } from '../config/schema.ts';
import { messageOf } from '../contract/failure.ts';
import type { Place, Problem } from '../schema/json-schema.ts';
import { redactText } from './redact.ts';
import { type Effect, parseRule, type Rule } from './rule.ts';

export interface NetworkPolicy {
  mode: Config['network']['mode'];
  /** Callers may be on other machines, so this one's loopback is as private as any network. */
  exposed: boolean;
  allow: readonly Rule[];
  deny: readonly Rule[];
  blockedLocalPorts: ReadonlySet<number>;
  hostRateLimits: readonly (Rule & { rate: string })[];
  clientCertificates: readonly (Rule & { cert: string; key?: string })[];
}

export function notARule(place: Place, text: string, error: unknown): Problem {
  return { place, message: `("${redactText(text)}") is not a rule: ${messageOf(error)}.` };
}

/** One bad rule fails the whole policy: leaving out a deny rule would widen access. */
export async function compilePolicy(
  network: Config['network'],
  exposed = false,
): Promise<Outcome<NetworkPolicy>> {
  const problems: Problem[] = [];

  async function compile<Extra>(effect: Effect, entries: [Place, string, Extra][]) {
    const rules: (Rule & Extra)[] = [];
    for (const [place, text, extra] of entries) {
      try {
        rules.push({ ...extra, ...(await parseRule(text, effect)) });
      } catch (error) {
        problems.push(notARule(['network', ...place], text, error));
      }
    }
    return rules;
  }

  const list = (effect: Effect) =>
    compile(
      effect,
      network[effect].map((text, index) => [[effect, index], text, {}]),
    );

  const value: NetworkPolicy = {
    mode: network.mode,
    exposed,
    allow: await list('allow'),
    deny: await list('deny'),
    blockedLocalPorts: new Set(network.blockedLocalPorts),
    hostRateLimits: await compile(
      'deny',
      Object.entries(network.hostRateLimits).map(([host, rate]) => [
        ['hostRateLimits', host],
        host,
        { rate },
      ]),
    ),
    clientCertificates: await compile(
      'allow',
      network.clientCertificates.map(({ host, ...files }, index) => [
        ['clientCertificates', index, 'host'],
        host,
        files,
      ]),
    ),
  };
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value };
}
