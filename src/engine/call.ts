import type { Outcome } from '../config/parse.ts';
import { Failure, messageOf, toFailure } from '../contract/failure.ts';
import { redactLine } from '../policy/redact.ts';
import { redactArguments } from '../policy/redact-arguments.ts';
import { isRecord } from '../schema/json-schema.ts';
import type { CallFacts } from '../store/audit/record.ts';
import type { RecordEnd } from '../store/audit/writer.ts';
import type { Settings } from '../store/config-file.ts';
import type { Prepared } from '../tools/prepare.ts';
import { isRelayedError, roundMs, type Tool, type ToolResult } from '../tools/tool.ts';
import { cancelled } from './deadline.ts';
import { govern } from './govern.ts';
import { type Call, type Parts, usable } from './parts.ts';
import { holdToProfile } from './profile.ts';

export const MAX_LABEL = 80;

/** The one path of every call. It never rejects: whatever goes wrong comes back as a Failure. */
export async function runCall(parts: Parts, call: Call): Promise<ToolResult | Failure> {
  const started = performance.now();
  const settings = await parts.readSettings();
  const { tool, input, plan } = await understand(parts, call, settings);

  const { name } = call.caller;
  const identity = {
    request_id: parts.nextRequestId(),
    // With the token's name first, every view and prompt shows it, and no client can pose as another.
    client: (name ? `${name}: ${call.client}` : call.client).slice(0, MAX_LABEL),
    caller: name,
    tool_name: call.tool.slice(0, MAX_LABEL),
  };
  const time = new Date().toISOString();
  const parent_id = call.parents?.at(-1);
  const record = { time, ...identity, parent_id, arguments: auditable(input ?? {}, settings) };
  const observeEnd = parts.observe?.({
    request_id: identity.request_id,
    parent_id,
    caller: name,
    method: call.reading?.method ?? 'tools/call',
    tool: tool?.name,
    meta: call.meta,
    started,
  });
  let recordEnd: RecordEnd;
  try {
    recordEnd = await parts.store.audit.start(
      record,
      settings.ok ? settings.value.config.audit : undefined,
    );
  } catch (error) {
    const message = `The call was not made, because it could not be audited: ${messageOf(error)}.`;
    const ending = { status: 'FAILED', duration_ms: roundMs(performance.now() - started) } as const;
    parts.log('error', message, { ...ending, ...identity });
    observeEnd?.(ending);
    return new Failure('FAILED', `${message} ${parts.store.audit.remedy}`);
  }

  const facts: CallFacts = {};
  let outcome: ToolResult | Failure;
  try {
    const current = usable(parts.home, settings);
    holdToProfile(current.config, call, tool, facts);
    if (plan instanceof Failure || !tool) throw plan;
    outcome = await govern(parts, { call, tool, input, plan, record, facts }, current);
  } catch (error) {
    outcome = toFailure(error);
    // A tool's own account of a cancellation may say what it had done by then.
    if (call.signal.aborted && outcome.code !== 'CANCELLED') outcome = cancelled();
  }

  if (parts.store.share) await parts.store.share(outcome);

  const status =
    outcome instanceof Failure ? outcome.code : isRelayedError(outcome) ? 'FAILED' : 'OK';
  const duration_ms = roundMs(performance.now() - started - (facts.waited_ms ?? 0));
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
  observeEnd?.({ status, duration_ms, cache: facts.cache });
  return outcome;
}

/** Finds the tool, and coerces and validates its arguments. A fault in that is the call's outcome. */
async function understand(
  parts: Parts,
  call: Call,
  settings: Outcome<Settings>,
): Promise<Prepared & { tool?: Tool }> {
  try {
    const registry = await registryFor(parts, call, settings);
    return { tool: registry.get(call.tool), ...registry.prepare(call.tool, call.arguments) };
  } catch (error) {
    return { input: call.arguments, plan: toFailure(error) };
  }
}

function registryFor({ catalog, hosting }: Parts, call: Call, settings: Outcome<Settings>) {
  if (!settings.ok || catalog.builtIn.get(call.tool)) return catalog.builtIn;
  const { config } = settings.value;
  const { reading } = call;
  if (!reading) return catalog.including(config, [call.tool], call);
  return hosting.load().then((gateway) => gateway.registryFor(config, reading, call));
}

/** The name of a secret is shown. Anything else in its place may be a credential. */
function auditable(input: unknown, settings: Outcome<Settings>): unknown {
  const secret = isRecord(input) && input.secret;
  const isName = typeof secret === 'string' && settings.ok && settings.value.secrets.has(secret);
  const redacted = redactArguments(input);
  return isName ? { ...(redacted as object), secret } : redacted;
}
