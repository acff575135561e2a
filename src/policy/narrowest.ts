import { climbs } from './match.ts';
import { redactText } from './redact.ts';
import { hostAndPort, type Target, urlOf } from './target.ts';

const MAX_SEGMENTS = 20;
/** A segment that means the same in a rule as in a URL. */
const PLAIN_SEGMENT = /^[\w.~:@!$&'()+=%-]{1,100}$/;

/**
 * The allow rule that admits a target and least else. Its path ends before any segment that a rule
 * cannot hold, or that looks like a credential.
 */
export function narrowestRule(target: Target): string {
  if (target.kind !== 'http') return `tcp://${hostAndPort(target)}`;
  let rule = `${target.method} ${urlOf({ ...target, path: '' })}`;
  // No prefix covers a path that hides a "..".
  if (climbs(target.path)) return rule;
  for (const segment of target.path.split('/').slice(1, MAX_SEGMENTS + 1)) {
    const longer = `${rule}/${segment}`;
    if (!PLAIN_SEGMENT.test(segment) || redactText(longer) !== longer) break;
    rule = longer;
  }
  return rule;
}
