import type { Outcome } from '../config/parse.ts';
import { Failure, messageOf, toFailure } from '../contract/failure.ts';
import { screen } from '../net/guard.ts';
import type { Network } from '../net/network.ts';
import type { Scope } from '../net/scope.ts';
import { redactLine } from '../policy/redact.ts';
import { redactArguments } from '../policy/redact-arguments.ts';
import { formatProblem, isRecord } from '../schema/json-schema.ts';
import type { CallFacts } from '../store/audit/record.ts';
import type { AuditWriter, RecordEnd } from '../store/audit/writer.ts';
import type { Settings } from '../store/config-file.ts';
import type { Home } from '../store/home.ts';
import { type Plan, roundMs, type ToolResult } from '../tools/tool.ts';
import { cancelled, underDeadline } from './deadline.ts';
import type { Log } from './log.ts';
import { isEnabled, type Registry } from './registry.ts';

export interface Call {
  tool: string;
  arguments: unknown;
  /** A label for the audit. It grants nothing. */
  client: string;
  signal: AbortSignal;
  /** Tells the client what a long call is doing. */
  progress?: (message: string) => void;
}

/** What the call path is made of. */
export interface Parts {
  home: Home;
  registry: Registry;
  audit: AuditWriter;
  log: Log;
  services: Omit<Scope, 'settings' | 'signal' | 'note'>;
  readSettings(): Promise<Outcome<Settings>>;
  networkFor(scope: Scope): Network;
  nextRequestId(): string;
}

export const MAX_LABEL = 80;

/** The one path of every call. It never rejects: whatever goes wrong comes back as a Failure. */
export async function runCall(parts: Parts, call: Call): Promise<ToolResult | Failure> {
  const started = performance.now();
  const settings = await parts.readSettings();
  const { input, plan } = parts.registry.prepare(call.tool, call.arguments);

  const identity = {
    request_id: parts.nextRequestId(),
    client: call.client.slice(0, MAX_LABEL),
    tool_name: call.tool.slice(0, MAX_LABEL),
  };
  let recordEnd: RecordEnd;
  try {
    const start = {
      time: new Date().toISOString(),
      ...identity,
      arguments: auditable(input ?? {}, settings),
    };
    recordEnd = await parts.audit.start(
      start,
      settings.ok ? settings.value.config.audit : undefined,
    );
  } catch (error) {
    const message = `The call was not made, because it could not be audited: ${messageOf(error)}.`;
    parts.log('error', message, identity);
    return new Failure('FAILED', `${message} Make ${parts.home.audit} writable.`);
  }

  const facts: CallFacts = {};
  let outcome: ToolResult | Failure;
  try {
    if (!settings.ok) throw brokenSettings(parts.home, settings.problems.map(formatProblem));
    if (plan instanceof Failure) throw plan;
    outcome = await govern(parts, call, plan, settings.value, facts);
  } catch (error) {
    outcome = call.signal.aborted ? cancelled() : toFailure(error);
  }

  const status = outcome instanceof Failure ? outcome.code : 'OK';
  const duration_ms = roundMs(performance.now() - started);
  const summary = redactLine(outcome instanceof Failure ? outcome.message : outcome.summary);
  try {
    await recordEnd({
      status,
      duration_ms,
      ...facts,
      target: facts.target && redactLine(facts.target),
      summary,
    });
  } catch (error) {
    // The call has had its effect, so its caller must still hear of it.
    parts.log('error', `The end of a call could not be audited: ${messageOf(error)}.`, identity);
  }
  parts.log('info', 'call', { status, duration_ms, ...identity });
  return outcome;
}

/** The name of a secret is shown. Anything else in its place may be a credential. */
function auditable(input: unknown, settings: Outcome<Settings>): unknown {
  const secret = isRecord(input) && input.secret;
  const isName = typeof secret === 'string' && settings.ok && settings.value.secrets.has(secret);
  const redacted = redactArguments(input);
  return isName ? { ...(redacted as object), secret } : redacted;
}

/** Authorise, limit, and run under a deadline. */
async function govern(parts: Parts, call: Call, plan: Plan, settings: Settings, facts: CallFacts) {
  const { config } = settings;
  const controller = new AbortController();
  const { signal } = controller;
  const scope: Scope = {
    settings,
    signal,
    note: (more) => Object.assign(facts, more),
    ...parts.services,
  };

  if (!isEnabled(config, call.tool)) {
    scope.note({ verdict: 'deny', rule: `tools.${call.tool}` });
    throw new Failure(
      'DENIED',
      `${call.tool} is switched off. The user can turn it on in the tools setting.`,
    );
  }
  if (plan.target) screen(scope, plan.target);
  call.signal.throwIfAborted();
  await scope.limiter.enforce('rateLimits', call.tool, config.rateLimits[call.tool]);

  const context = { signal, config, network: parts.networkFor(scope), results: scope.results };
  return underDeadline(plan.timeout ?? config.timeout, call.signal, controller, () =>
    plan.run(context),
  );
}

export function brokenSettings(home: Home, problems: string[]): Failure {
  const what = problems.slice(0, 10).join(' ');
  return new Failure(
    'CONFIG',
    `Calls are refused until the settings are fixed. In ${home.config}: ${what}`,
  );
}
