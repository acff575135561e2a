import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../contract/failure.ts';
import { wasUnselected } from '../shape/show.ts';
import type { Plan, Step, ToolContext, ToolResult } from '../tool.ts';

export interface Attempted {
  /** Absent if the call gave no result. */
  output?: ToolResult['output'];
  /** Why it counts as failed. */
  failure?: Failure;
  /** It was started, and may change something. */
  acted: boolean;
}

const FIRST_PAUSE_MS = 250;
/** A rate limit that lifts within this time is waited out. */
const MAX_WAIT_SECONDS = 60;
const EXCERPT = 300;

/** Makes one call of a step. It is made again only if it was never started, or changes nothing. */
export async function attempt(
  step: Step,
  retries: number,
  context: ToolContext,
): Promise<Attempted> {
  for (let retried = 0; ; ) {
    let started = undefined as Plan | undefined;
    const outcome = await context.call({ ...step, onStart: (plan) => (started = plan) });
    const acted = started !== undefined && !started.safe;
    const attempted = { ...judge(outcome), acted };

    const limitedFor = outcome instanceof Failure ? Number(outcome.details.retry_after) : NaN;
    let pauseMs: number;
    if (acted || step.signal.aborted) return attempted;
    if (limitedFor <= MAX_WAIT_SECONDS) pauseMs = limitedFor * 1000;
    else if (mayPass(outcome) && retried < retries) pauseMs = FIRST_PAUSE_MS * 2 ** retried++;
    else return attempted;

    await sleep(pauseMs, undefined, { signal: step.signal }).catch(() => {});
    if (step.signal.aborted) return attempted;
  }
}

function judge(outcome: ToolResult | Failure): Omit<Attempted, 'acted'> {
  if (outcome instanceof Failure) return { failure: outcome };
  const { output, summary, setback } = outcome;
  if (setback) {
    const said = [output.stderr, output.errors, output.body].find(Boolean) ?? '';
    const text = typeof said === 'string' ? said : JSON.stringify(said);
    const message = [summary, text.slice(0, EXCERPT).trim()].filter(Boolean).join(': ');
    return { output, failure: new Failure('FAILED', `${message}.`) };
  }
  if (wasUnselected(output)) {
    // Later steps would take the whole body for the selection.
    const next = 'To allow for no match, put the path in a slot.';
    return { output, failure: new Failure('FAILED', `${String(output.note)} ${next}`) };
  }
  return { output };
}

function mayPass(outcome: ToolResult | Failure): boolean {
  if (outcome instanceof Failure) return outcome.code === 'NETWORK' || outcome.code === 'TIMEOUT';
  return outcome.setback === 'passing';
}
