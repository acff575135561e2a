import type { Outcome } from '../config/parse.ts';
import type { Config } from '../config/schema.ts';
import { messageOf } from '../contract/failure.ts';
import type { Problem } from '../schema/json-schema.ts';
import { redactText } from './redact.ts';
import { type Effect, parseRule, type Rule } from './rule.ts';

export interface NetworkPolicy {
  mode: Config['network']['mode'];
  allow: readonly Rule[];
  deny: readonly Rule[];
  blockedLocalPorts: ReadonlySet<number>;
}

/** One bad rule fails the whole policy: leaving out a deny rule would widen access. */
export async function compilePolicy(network: Config['network']): Promise<Outcome<NetworkPolicy>> {
  const problems: Problem[] = [];

  async function compile(effect: Effect): Promise<Rule[]> {
    const rules: Rule[] = [];
    for (const [index, text] of network[effect].entries()) {
      try {
        rules.push(await parseRule(text, effect));
      } catch (error) {
        const message = `("${redactText(text)}") is not a rule: ${messageOf(error)}.`;
        problems.push({ place: ['network', effect, index], message });
      }
    }
    return rules;
  }

  const value = {
    mode: network.mode,
    allow: await compile('allow'),
    deny: await compile('deny'),
    blockedLocalPorts: new Set(network.blockedLocalPorts),
  };
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value };
}
