import type { Config } from '../config/schema.ts';
import { Failure } from '../contract/failure.ts';
import { profileOf } from '../policy/profiles.ts';
import type { CallFacts } from '../store/audit/record.ts';
import type { Tool } from '../tools/tool.ts';
import type { Call } from './parts.ts';

/**
 * Refuses a call that is outside its caller's profile. A tool that does not exist is refused in the
 * same words, so that the caller learns nothing of the others.
 */
export function holdToProfile(
  config: Config,
  call: Call,
  tool: Tool | undefined,
  facts: CallFacts,
) {
  // A prompt or a resource is looked for only among the servers of the profile.
  if (call.reading) return;
  const { profile } = call.caller;
  if (
    profile === undefined ||
    profileOf(config, call.caller).hasTool(tool ?? { name: call.tool })
  ) {
    return;
  }
  const rule = `profiles.${profile}`;
  Object.assign(facts, { verdict: 'deny', rule });
  const what = `${call.tool.slice(0, 80)} is not in this client's profile.`;
  throw new Failure('DENIED', `${what} The user can add it to ${rule}.`, { rule });
}
