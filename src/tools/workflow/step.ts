import { Failure, toFailure } from '../../contract/failure.ts';
import type { PlacedSlot, Template, ValueOf } from '../template/template.ts';
import { type Variable, variableOf } from '../template/variable.ts';
import type { ToolContext } from '../tool.ts';
import { type Attempted, attempt } from './attempt.ts';
import { LOOP_NAMES, namesIn, type Step, type Workflow } from './compile.ts';
import { describeGap } from './gap.ts';
import { describeItems, type Entry, enter } from './ledger.ts';
import { type Output, stepVariable, toOutput } from './outputs.ts';

/** What the steps of one run share. */
export interface Run {
  workflow: Workflow;
  context: ToolContext;
  /** Every argument of the tool that this workflow is. One that was not given is undefined. */
  inputs: Record<string, unknown>;
  /** The inputs, and the steps that have run. */
  variables: Map<string, Variable>;
  /** The first failure. No call starts after it. */
  failure?: Failure;
  /** The field in which the last step has its text. */
  mainField?: string;
  calls: number;
  keptBytes: number;
  reportedAt: number;
}

interface Turn {
  index: number;
  valueOf: ValueOf;
}

const MAX_CALLS = 10_000;
const MAX_KEPT_MB = 64;
const PROGRESS_MS = 200;

/** Never rejects: a failure goes to `run.failure`. */
export async function runStep(run: Run, step: Step, entry: Entry): Promise<void> {
  if (isStopped(run)) return;
  entry.state = 'running';
  try {
    const turns = turnsOf(run, step, entry);
    if (!turns) return void (entry.state = 'skipped');
    const outputs = await takeTurns(run, step, entry, turns);
    if (run.workflow.used.has(step.id)) {
      run.variables.set(step.id, stepVariable(step.id, outputs, step.forEach !== undefined));
    }
    if (step === run.workflow.steps.at(-1)) run.mainField = outputs.find(({ main }) => main)?.main;
    entry.state = entry.failed > 0 ? 'failed' : entry.ended < turns.length ? 'stopped' : 'ok';
  } catch (error) {
    entry.state = 'failed';
    stop(run, step, undefined, error);
  }
}

const isStopped = (run: Run) => run.failure !== undefined || run.context.signal.aborted;

function stop(run: Run, step: Step, index: number | undefined, error: unknown): void {
  const { code, message } = toFailure(error);
  const where = `Step "${step.id}" failed${step.forEach && index !== undefined ? ` on item ${index}` : ''}`;
  run.failure ??= new Failure(code, `${where}: ${message}`);
}

/** The calls that a step is to make, all checked before the first. Undefined if it is skipped. */
function turnsOf(run: Run, step: Step, entry: Entry): Turn[] | undefined {
  const { call, forEach, condition } = step;
  const valueOf: ValueOf = ({ name, path }) => run.variables.get(name)?.(path);
  const isPerItem = forEach && namesIn(condition).some((name) => LOOP_NAMES.includes(name));
  if (condition && !isPerItem && !condition.fill(valueOf)) return undefined;
  const needs = [call, forEach].flatMap(namesIn).filter((name) => !LOOP_NAMES.includes(name));
  if (needs.some((name) => !run.variables.has(name))) return undefined;

  let turns: Turn[] = [{ index: 0, valueOf }];
  if (forEach) {
    requireValues(run, forEach, valueOf);
    const items = forEach.fill(valueOf) ?? [];
    if (!Array.isArray(items)) throw new Error('for_each is not a list.');
    if (items.length > MAX_CALLS) throw new Error(`for_each has more than ${MAX_CALLS} items.`);
    entry.items = items.length;
    turns = items
      .map((item, index) => turnFor(item, index, valueOf))
      .filter((turn) => !isPerItem || condition?.fill(turn.valueOf));
  }
  for (const turn of turns) requireValues(run, call, turn.valueOf, forEach && turn.index);
  run.calls += turns.length;
  if (run.calls > MAX_CALLS) throw new Error(`A workflow makes at most ${MAX_CALLS} calls.`);
  return turns;
}

function turnFor(item: unknown, index: number, outer: ValueOf): Turn {
  const own = new Map([
    ['item', variableOf(item)],
    ['index', variableOf(index)],
  ]);
  return { index, valueOf: (slot) => (own.get(slot.name) ?? (() => outer(slot)))(slot.path) };
}

/** Only an optional input may be absent. Any other gap is a wrong path, or data of another shape. */
function requireValues(run: Run, { slots }: Template, valueOf: ValueOf, index?: number): void {
  const gap = firstGap(run, slots, valueOf);
  if (gap) throw new Error(describeGap(gap, valueOf, index));
}

export function firstGap({ inputs }: Run, slots: PlacedSlot[], valueOf: ValueOf) {
  return slots.find((slot) => valueOf(slot) === undefined && !Object.hasOwn(inputs, slot.name));
}

async function takeTurns(run: Run, step: Step, entry: Entry, turns: Turn[]): Promise<Output[]> {
  const { context, workflow } = run;
  const { signal, progress } = context;
  const outputs: Output[] = [];

  async function callWith(valueOf: ValueOf): Promise<Attempted> {
    const call = { tool: step.tool, signal, progress };
    try {
      return attempt({ ...call, arguments: step.call.fill(valueOf) }, step.retries, context);
    } catch (error) {
      // A value that its place refuses fails this item alone, as one that the tool refuses does.
      return { failure: toFailure(error), acted: false };
    }
  }

  async function take({ index, valueOf }: Turn, position: number): Promise<void> {
    const attempted = await callWith(valueOf);
    enter(entry, index, attempted);
    if (attempted.failure && !step.continueOnError) throw attempted.failure;
    if (workflow.used.has(step.id)) {
      run.keptBytes += (outputs[position] = toOutput(attempted)).json.length;
      if (run.keptBytes > MAX_KEPT_MB * 2 ** 20) {
        throw new Error(
          `The results to pass on are over ${MAX_KEPT_MB} MB. Narrow them by select.`,
        );
      }
    }
    if (performance.now() - run.reportedAt < PROGRESS_MS) return;
    run.reportedAt = performance.now();
    progress(`${step.id}: ${step.forEach ? describeItems(entry) : 'done'}`);
  }

  const queue = turns.entries();
  async function work(): Promise<void> {
    for (const [position, turn] of queue) {
      if (isStopped(run)) return;
      await take(turn, position).catch((error: unknown) => {
        entry.failed ||= 1;
        stop(run, step, turn.index, error);
      });
    }
  }
  await Promise.all(Array.from({ length: step.concurrency }, work));
  return outputs;
}
