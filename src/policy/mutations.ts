import type { Outcome } from '../config/parse.ts';
import type { Config } from '../config/schema.ts';
import { fixedAddresses } from './address.ts';
import { matches } from './match.ts';
import { notARule } from './network-policy.ts';
import { parseRule, type Rule } from './rule.ts';
import type { HttpTarget } from './target.ts';

export async function compileMutationRules(graphql: Config['graphql']): Promise<Outcome<Rule[]>> {
  const rules: Rule[] = [];
  for (const [index, text] of graphql.allowMutations.entries()) {
    try {
      rules.push(await parseRule(text, 'allow'));
    } catch (error) {
      return { ok: false, problems: [notARule(['graphql', 'allowMutations', index], text, error)] };
    }
  }
  return { ok: true, value: rules };
}

/** Decided with no DNS query, so a range covers only a URL that is written with its address. */
export function allowsMutations(rules: readonly Rule[], target: HttpTarget): boolean {
  const addresses = fixedAddresses(target.host) ?? [undefined];
  return rules.some((rule) => addresses.some((address) => matches(rule, target, address)));
}
