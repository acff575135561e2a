import type { Config } from '../config/schema.ts';
import { Failure } from '../contract/failure.ts';
import type { Scope } from '../net/scope.ts';
import { profileOf } from '../policy/profiles.ts';
import { suggestName } from '../schema/nearest.ts';
import type { Clock, ToolContext } from '../tools/tool.ts';
import type { Admitted, Parts } from './parts.ts';

const MAX_NESTING = 8;
/** A step's result goes to its workflow, not to a model, so far more of it fits. */
const STEP_KILOBYTES = 16_000;

/** What a call that has been let through may use. */
export function contextFor(
  parts: Parts,
  { call, record }: Admitted,
  scope: Scope,
  clock: Clock,
): ToolContext {
  const { signal, settings } = scope;
  const { client, caller, peer, progress = ignore, parents = [] } = call;
  return {
    signal,
    config: parents.length > 0 ? forStep(settings.config) : settings.config,
    network: parts.networkFor(scope),
    results: () => scope.results(scope.owner),
    openCache: parts.store.cache,
    home: parts.home,
    caller,
    peer,
    clock,
    exposed: parts.exposed,
    roots: parts.roots,
    env: scope.env,
    shared: parts.shared,
    owned: (open) => parts.owned(caller, open),
    note: scope.note,
    progress,
    answerEarly: call.answerEarly ?? ignore,
    tools: async (needed = []) =>
      (await parts.catalog.including(settings.config, needed, { ...call, signal })).tools.filter(
        profileOf(settings.config, caller).hasTool,
      ),

    async secret(name) {
      const secret = settings.secrets.get(name);
      if (!secret) {
        const hint = suggestName(name, [...settings.secrets.keys()]);
        throw new Failure('CONFIG', `There is no secret "${name}" in the settings. ${hint}`);
      }
      scope.note({ secret: name });
      return scope.readSecret(secret, signal);
    },

    async call(step) {
      if (parents.length >= MAX_NESTING) {
        return new Failure('FAILED', `Workflows are nested more than ${MAX_NESTING} deep.`);
      }
      // The numbers of several steps' progress would not add up.
      const forSteps = peer && { ...peer, progress: undefined, answers: undefined };
      return parts.call({
        ...step,
        client,
        caller,
        peer: forSteps,
        parents: [...parents, record.request_id],
      });
    },
  };
}

function forStep(config: Config): Config {
  return { ...config, results: { ...config.results, replyKilobytes: STEP_KILOBYTES } };
}

function ignore(): void {}
