import { parseSlots } from '../../config/slots.ts';
import { isRecord, type Place } from '../../schema/json-schema.ts';
import { suggestName } from '../../schema/nearest.ts';
import { type CallTemplate, compileCall } from '../template/call.ts';
import { compileTemplate, type Report, type Template } from '../template/template.ts';
import { checkSlots } from '../template/variable.ts';
import type { Tool } from '../tool.ts';
import { compileCondition } from './condition.ts';
import type { WrittenStep, WrittenWorkflow } from './schema.ts';

export interface Step {
  id: string;
  tool: string;
  call: CallTemplate;
  forEach?: Template;
  condition?: Template<boolean>;
  /** The steps that must have ended before it starts. */
  waitsFor: string[];
  retries: number;
  concurrency: number;
  continueOnError: boolean;
}

export interface Workflow {
  steps: Step[];
  result?: Template;
  /** The steps whose results are used, and so have to be kept. */
  used: Set<string>;
}

/** What a workflow may refer to. */
export interface Surroundings {
  /** A tool, or a clause that says why it cannot be a step. */
  toolNamed(name: string): Tool | string;
  /** The names of the arguments of the tool that this workflow is. */
  inputs: string[];
}

export const LOOP_NAMES = ['item', 'index'];
const ID = /^[a-z_][\w-]{0,63}$/i;
const READS_AT_ONCE = 8;

/** Checks all that can be known before anything runs. Of use only if nothing was reported. */
export function compileWorkflow(
  written: WrittenWorkflow,
  at: Place,
  surroundings: Surroundings,
  report: Report,
): Workflow {
  const names = [...surroundings.inputs];
  const steps: Step[] = [];
  if (!written.steps?.length) report({ place: [...at, 'steps'], message: 'must list a step.' });

  for (const [index, step] of (written.steps ?? []).entries()) {
    const place = [...at, 'steps', index];
    const fault = (key: string, message: string) => report({ place: [...place, key], message });
    if (!ID.test(step.id)) fault('id', 'must be a name like "list" or "create_page".');
    if ([...names, ...LOOP_NAMES].includes(step.id)) fault('id', `"${step.id}" is already in use.`);
    const earlier = names.slice(surroundings.inputs.length);
    for (const id of step.after?.filter((id) => !earlier.includes(id)) ?? []) {
      fault('after', `names "${id}", which is no earlier step. ${suggestName(id, earlier)}`);
    }
    const tool = surroundings.toolNamed(step.tool);
    if (typeof tool === 'string') fault('tool', tool);
    else steps.push(compileStep(step, tool, { place, names, earlier: steps }, report));
    names.push(step.id);
  }

  const result =
    written.result === undefined
      ? undefined
      : compileTemplate(written.result, [...at, 'result'], report);
  checkSlots(result?.slots ?? [], names, report);
  const templates = [result, ...steps.flatMap((step) => [step.call, step.forEach, step.condition])];
  const used = new Set(templates.flatMap(namesIn));
  return { steps, result, used: result ? used : used.add(steps.at(-1)?.id ?? '') };
}

function compileStep(
  written: WrittenStep,
  tool: Tool,
  { place, names, earlier }: { place: Place; names: string[]; earlier: Step[] },
  report: Report,
): Step {
  const call = compileCall(tool, written.arguments ?? {}, [...place, 'arguments'], report);
  const forEach =
    written.for_each === undefined
      ? undefined
      : compileTemplate(written.for_each, [...place, 'for_each'], report);
  const condition = written.if ? compileCondition(written.if, [...place, 'if'], report) : undefined;

  const inLoop = forEach ? [...names, ...LOOP_NAMES] : names;
  checkSlots(forEach?.slots ?? [], names, report);
  checkSlots([...call.slots, ...(condition?.slots ?? [])], inLoop, report);
  checkKeys(written.arguments, [...place, 'arguments'], inLoop, report);
  for (const name of forEach ? LOOP_NAMES.filter((taken) => names.includes(taken)) : []) {
    const message = `gives {{${name}}}, which would hide the input of that name. Rename the input.`;
    report({ place: [...place, 'for_each'], message });
  }
  const isOneSlot = typeof written.for_each === 'string' && forEach?.slots.length === 1;
  if (forEach && !isOneSlot && !Array.isArray(written.for_each)) {
    const message = 'must be a list, or a slot like "{{list.body.items}}".';
    report({ place: [...place, 'for_each'], message });
  }

  // A step that may change something keeps its place, unless `after` says what it waits for.
  const named = [...[call, forEach, condition].flatMap(namesIn), ...(written.after ?? [])];
  const waitsFor = earlier.filter(
    (other) => named.includes(other.id) || !(written.after ?? (call.safe && other.call.safe)),
  );
  return {
    id: written.id,
    tool: tool.name,
    call,
    forEach,
    condition,
    waitsFor: waitsFor.map(({ id }) => id),
    retries: written.retries ?? 0,
    concurrency: written.concurrency ?? (call.safe ? READS_AT_ONCE : 1),
    continueOnError: written.continue_on_error ?? false,
  };
}

/** The name of a member is never filled, so a slot there would be sent as it stands. */
function checkKeys(written: unknown, at: Place, names: string[], report: Report): void {
  if (!isRecord(written) && !Array.isArray(written)) return;
  for (const [key, member] of Object.entries(written)) {
    const place = [...at, Array.isArray(written) ? Number(key) : key];
    if (parseSlots(key).some((part) => typeof part !== 'string' && names.includes(part.name))) {
      report({ place, message: 'has a slot in its name. Only a value can.' });
    }
    checkKeys(member, place, names, report);
  }
}

export function namesIn(template: Template | undefined): string[] {
  return template?.slots.map(({ name }) => name) ?? [];
}
