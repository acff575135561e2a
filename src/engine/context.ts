import { Failure } from '../contract/failure.ts';
import type { Scope } from '../net/scope.ts';
import { suggestName } from '../schema/nearest.ts';
import type { ToolContext } from '../tools/tool.ts';
import type { Admitted, Parts } from './parts.ts';

/** Workflows may use workflows. Past this depth, one is most likely using itself. */
const MAX_NESTING = 4;

/** What a call that has been let through may use. */
export function contextFor(parts: Parts, { call, record }: Admitted, scope: Scope): ToolContext {
  const { signal, settings } = scope;
  const { client, progress = ignore, parents = [] } = call;
  return {
    signal,
    config: settings.config,
    network: parts.networkFor(scope),
    results: scope.results,
    home: parts.home,
    roots: parts.roots,
    env: scope.env,
    shared: parts.shared,
    note: scope.note,
    progress,
    answerEarly: call.answerEarly ?? ignore,
    tools: async () => parts.registry.tools,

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
      return parts.call({ ...step, client, progress, parents: [...parents, record.request_id] });
    },
  };
}

function ignore(): void {}
