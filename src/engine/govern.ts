import { type Answer, isApproval, type Request } from '../contract/approval.ts';
import { Failure } from '../contract/failure.ts';
import { lazy } from '../contract/lazy.ts';
import { screen } from '../net/guard.ts';
import type { Scope } from '../net/scope.ts';
import { describeTarget } from '../policy/target.ts';
import { isRecord } from '../schema/json-schema.ts';
import type { CallFacts } from '../store/audit/record.ts';
import type { Settings } from '../store/config-file.ts';
import { type Clock, type Disclosure, roundMs, type ToolResult } from '../tools/tool.ts';
import { contextFor } from './context.ts';
import { underDeadline } from './deadline.ts';
import { type Admitted, PAUSED, type Parts, usable } from './parts.ts';
import { holdToProfile } from './profile.ts';
import { limitOf } from './registry.ts';

const loadApproval = lazy(() => import('./approval.ts'));

/** Authorise, limit, and run under a deadline. */
export function govern(parts: Parts, admitted: Admitted, settings: Settings): Promise<ToolResult> {
  const { call, tool, plan, facts } = admitted;
  const timeout = typeof plan.timeout === 'function' ? plan.timeout(settings.config) : plan.timeout;

  return underDeadline(timeout ?? settings.config.timeout, call.signal, async (clock) => {
    const context = () => contextFor(parts, admitted, scope, clock);
    const disclose = lazy(async () => (await plan.disclose?.(context())) ?? {});
    const scope: Scope = scopeFor(parts, admitted, settings, clock, disclose);
    checkSwitches(scope, call.tool);
    const refused = plan.refusal && (await plan.refusal());
    if (refused) throw refusal(scope, refused.rule, refused.message);
    if (plan.target) await screen(scope, plan.target);
    // A user who has just allowed this very call is not asked about it twice.
    if (asksEveryTime(scope, call.tool) && facts.approval !== 'once')
      await confirm(admitted, scope, await disclose());

    const { setting, key, limit } = limitOf(scope.settings.config, tool);
    await scope.limiter.enforce(setting, key, limit);
    clock.signal.throwIfAborted();
    call.onStart?.(plan);
    return plan.run(context());
  });
}

function scopeFor(
  parts: Parts,
  admitted: Admitted,
  settings: Settings,
  clock: Clock,
  disclose: () => Promise<Disclosure>,
): Scope {
  const { call, input, record, facts } = admitted;
  const { signal } = clock;
  const note = (more: CallFacts) => Object.assign(facts, more);
  const ask: Scope['ask'] = (request, isNeeded) => clock.suspend(() => seek(request, isNeeded));
  const owner = call.caller.name;
  const scope: Scope = { settings, signal, owner, note, ask, approved: [], ...parts.services };

  async function seek(request: Request, isNeeded: () => boolean): Promise<Answer> {
    const { seekApproval } = await loadApproval();
    const started = performance.now();
    let waited = false;
    try {
      const answer = await seekApproval(parts.home, request, {
        id: record.request_id,
        client: record.client,
        tool: record.tool_name,
        arguments: async () => (await disclose()).arguments ?? asGiven(input, call.arguments),
        input,
        waitSeconds: scope.settings.config.approvals.waitSeconds,
        signal,
        progress: call.progress,
        async isOpen() {
          waited = true;
          scope.settings = usable(parts.home, await parts.readSettings());
          holdToProfile(scope.settings.config, call, admitted.tool, facts);
          checkSwitches(scope, call.tool);
          return isNeeded();
        },
      });
      if (answer.kind !== 'unasked' && answer.kind !== 'settled') note({ approval: answer.kind });
      return answer;
    } finally {
      if (waited)
        note({ waited_ms: roundMs((facts.waited_ms ?? 0) + performance.now() - started) });
    }
  }

  return scope;
}

/** The arguments with no defaults, which would only be more for the user to read. */
function asGiven(input: unknown, given: unknown): unknown {
  if (!isRecord(input) || !isRecord(given)) return input;
  return Object.fromEntries(Object.entries(input).filter(([name]) => name in given));
}

function checkSwitches(scope: Scope, tool: string): void {
  const { paused, tools } = scope.settings.config;
  if (paused) throw refusal(scope, 'paused', PAUSED);
  if (tools[tool] === 'off') {
    const message = `${tool} is switched off. The user can turn it on in the tools setting.`;
    throw refusal(scope, `tools.${tool}`, message);
  }
}

const asksEveryTime = (scope: Scope, tool: string) => scope.settings.config.tools[tool] === 'ask';

async function confirm(
  { call: { tool }, plan }: Admitted,
  scope: Scope,
  disclosed: Disclosure,
): Promise<void> {
  const { subject = plan.subject ?? tool } = disclosed;
  const reason = `${tool} is set to ask every time`;
  const target = plan.target ? describeTarget(plan.target) : subject;
  const request = { target, reason, scope: `every call of ${tool}` };
  const answer = await scope.ask(request, () => asksEveryTime(scope, tool));
  if (isApproval(answer) || answer.kind === 'settled') return;
  const next = `The user can set tools.${tool} to "on".`;
  const sentences = [`${reason}.`, answer.remark, answer.kind !== 'refused' && next];
  throw refusal(scope, `tools.${tool}`, sentences.filter(Boolean).join(' '));
}

function refusal(scope: Scope, rule: string, message: string): Failure {
  scope.note({ verdict: 'deny', rule, reason: undefined, remedy: undefined });
  return new Failure('DENIED', message, { rule });
}
