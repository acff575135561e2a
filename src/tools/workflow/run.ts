import { setMaxListeners } from 'node:events';
import { Failure, toFailure } from '../../contract/failure.ts';
import { formatCount } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { readable } from '../shape/readable.ts';
import { replyRoom, showText } from '../shape/show.ts';
import { textOf } from '../shape/text.ts';
import { toText } from '../template/exact.ts';
import type { ValueOf } from '../template/template.ts';
import { type Variable, variableOf } from '../template/variable.ts';
import type { ToolContext, ToolResult } from '../tool.ts';
import type { Workflow } from './compile.ts';
import { describeGap } from './gap.ts';
import { describeSteps, type Entry, newEntry, withEffects } from './ledger.ts';
import { firstGap, type Run, runStep } from './step.ts';

export type WorkflowResult = ToolResult<{ status: string; body: string }>;

/** Starts each step when those that it waits for have ended. The first failure starts no more. */
export function startWorkflow(
  workflow: Workflow,
  inputs: Record<string, unknown>,
  context: ToolContext,
): { entries: Entry[]; result: Promise<WorkflowResult> } {
  // Every call that is in flight listens.
  setMaxListeners(0, context.signal);
  const variables = new Map<string, Variable>();
  for (const [name, value] of Object.entries(inputs)) variables.set(name, variableOf(value));
  const run: Run = {
    workflow,
    context,
    variables,
    inputs,
    calls: 0,
    keptBytes: 0,
    reportedAt: -Infinity,
  };

  const ends = new Map<string, Promise<void>>();
  const entries = workflow.steps.map((step) => {
    const entry = newEntry(step.id);
    const ready = Promise.all(step.waitsFor.flatMap((id) => ends.get(id) ?? []));
    ends.set(
      step.id,
      ready.then(() => runStep(run, step, entry)),
    );
    return entry;
  });

  async function finish(): Promise<WorkflowResult> {
    // Calls in flight are left to end, so that what they did is known.
    await Promise.all(ends.values());
    try {
      context.signal.throwIfAborted();
      if (run.failure) throw run.failure;
      return await present(run, entries);
    } catch (error) {
      throw withEffects(toFailure(error), entries);
    }
  }
  return { entries, result: finish() };
}

async function present(run: Run, entries: Entry[]): Promise<WorkflowResult> {
  const { workflow, variables, context } = run;
  const steps = describeSteps(entries);
  const valueOf: ValueOf = ({ name, path }) => variables.get(name)?.(path);
  const value = workflow.result
    ? workflow.result.fill((slot) => valueOf(slot) ?? null)
    : lastResult(run);
  // The steps have had their effect, so a wrong path here is no failure.
  const ran = workflow.result?.slots.filter(({ name }) => variables.has(name)) ?? [];
  const gap = firstGap(run, ran, valueOf);
  const note = gap && describeGap(gap, valueOf);
  const room = replyRoom(context.config) - JSON.stringify([steps, note]).length;
  const syntax = typeof value === 'string' ? undefined : 'json';
  const text = textOf(value === null ? 'null' : toText(value));
  const shown = await showText(text, { room, syntax }, context);
  const notes = [note, shown.note].filter(Boolean).join(' ');
  const output = { status: 'done', steps, ...shown, note: notes || undefined };
  const summary = `${formatCount(entries.length, 'step')}, ${formatCount(run.calls, 'call')}`;
  return { output, content: [readable(output)], summary };
}

/** What the last step says, without its headers and timings. */
function lastResult({ workflow, variables, mainField }: Run): unknown {
  const last = workflow.steps.at(-1);
  const variable = last && variables.get(last.id);
  if (!variable) return null;
  // A call that gave no result has only its error.
  const gist = (output: unknown) =>
    mainField && isRecord(output) && mainField in output ? output[mainField] : output;
  try {
    const whole = variable('');
    return last.forEach && Array.isArray(whole) ? whole.map(gist) : gist(whole);
  } catch (error) {
    // The steps have had their effect, and nothing depends on this.
    if (error instanceof Failure) return error.message;
    throw error;
  }
}
