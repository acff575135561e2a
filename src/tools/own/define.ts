import { problemsInCommand } from '../../config/commands.ts';
import { inputSchemaOf, placeInInput } from '../../config/input.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import { compileLater, problemsInDefaults } from '../../schema/compile-later.ts';
import { compileNow } from '../../schema/compile-now.ts';
import type { Place, Problem } from '../../schema/json-schema.ts';
import { valueAt } from '../../schema/json-value.ts';
import { prepare } from '../prepare.ts';
import { COMMAND_OUTPUT, discloseTemplate, runTemplate } from '../run-command/template.ts';
import { compileCall } from '../template/call.ts';
import { compileTemplate, type PlacedSlot, type Report } from '../template/template.ts';
import { checkSlots, variableOf } from '../template/variable.ts';
import type { Tool } from '../tool.ts';
import { compileWorkflow, type Surroundings } from '../workflow/compile.ts';
import { startWorkflow } from '../workflow/run.ts';
import { WORKFLOW_OUTPUT, WORKFLOW_SECONDS } from '../workflow/schema.ts';
import { BASES, DEFINITION, type Definition, KINDS } from './schema.ts';

type Values = Record<string, unknown>;

/** What a template makes of a tool. */
interface Behaviour extends Pick<Tool, 'outputSchema' | 'basedOn' | 'execution'> {
  slots: PlacedSlot[];
  safe: boolean;
  plan(this: void, values: Values): ReturnType<Tool['plan']>;
}

const TYPES = 'string, integer, number, boolean, array, object or null';

const checkDefinition = lazy(() => compileNow(DEFINITION));

/** A tool, or all that is wrong with it. Places start inside the definition. */
export function defineOwnTool(
  name: string,
  written: unknown,
  toolNamed: Surroundings['toolNamed'],
): Tool | Problem[] {
  const { value, problems } = checkDefinition()(written);
  if (problems.length > 0) return problems;
  const definition = value as Definition;
  const report: Report = (problem) => problems.push(problem);

  const inputSchema = inputSchemaOf(definition.input);
  let check: Tool['check'];
  try {
    check = compileLater(inputSchema);
  } catch (error) {
    const why = messageOf(error).replace(/^schema is invalid: data\/properties\//, '');
    const [first = why] = why.split(', data');
    const plain = first.replace(/(?<=\btype must be )equal to one of the allowed values/, TYPES);
    return [{ place: ['input'], message: `is not a JSON Schema: ${plain}.` }];
  }

  const inputAt = (place: Place) => ['input', ...placeInInput(definition.input, place)];
  for (const { place, message } of problemsInDefaults(inputSchema)) {
    report({ place: inputAt(place), message });
  }

  const inputs = Object.keys(inputSchema.properties);
  const behaviour = behaviourOf(definition, { toolNamed, inputs }, report);
  if (!behaviour || problems.length > 0) return problems;
  const { slots, safe, plan, ...traits } = behaviour;
  const unused = inputs.filter((input) => !slots.some((slot) => slot.name === input));
  if (unused.length > 0) {
    return unused.map((input) => ({
      place: inputAt(['properties', input]),
      message: `would be ignored: the template has no {{${input}}}.`,
    }));
  }

  return {
    ...traits,
    name,
    title: definition.title ?? name,
    description: definition.description,
    annotations: {
      readOnlyHint: safe,
      destructiveHint: !safe,
      idempotentHint: safe,
      openWorldHint: true,
    },
    inputSchema,
    check,
    // With every name, given or not, so that no slot finds a member of Object's prototype.
    plan: (input) => plan(Object.fromEntries(inputs.map((key) => [key, valueAt(input, [key])]))),
  };
}

function behaviourOf(
  definition: Definition,
  surroundings: Surroundings,
  report: Report,
): Behaviour | undefined {
  const [kind, ...others] = KINDS.filter((key) => definition[key] !== undefined);
  if (!kind || others.length > 0) {
    report({ place: [], message: `must have exactly one of ${KINDS.join(', ')}.` });
    return undefined;
  }
  if (definition.command) return fromCommand(definition.command, definition.input, report);
  if (definition.workflow) return fromWorkflow(definition.workflow, surroundings, report);

  const key = kind as keyof typeof BASES;
  const base = surroundings.toolNamed(BASES[key]);
  if (typeof base === 'string') {
    report({ place: [key], message: base });
    return undefined;
  }
  const call = compileCall(base, definition[key] ?? {}, [key], report);
  checkSlots(call.slots, surroundings.inputs, report);
  return {
    slots: call.slots,
    safe: call.safe,
    basedOn: base.name,
    outputSchema: base.outputSchema,
    plan(values) {
      const filled = call.fill((slot) => variableOf(values[slot.name])(slot.path));
      const { plan } = prepare(base, filled);
      if (plan instanceof Failure) throw plan;
      return { ...plan, disclose: async () => ({ arguments: filled }) };
    },
  };
}

function fromCommand(
  command: NonNullable<Definition['command']>,
  input: Definition['input'],
  report: Report,
): Behaviour {
  const { slots } = compileTemplate(command, ['command'], report);
  const misplaced = slots.filter(({ place }) => place[1] !== 'args' && place[1] !== 'stdin');
  const message = 'cannot have a slot. Only args and stdin can.';
  for (const { place } of misplaced) report({ place, message });
  if (misplaced.length === 0)
    problemsInCommand(command, ['command'], input, ['input']).forEach(report);
  return {
    slots,
    safe: false,
    basedOn: 'run_command',
    outputSchema: COMMAND_OUTPUT,
    plan: (values) => ({
      disclose: (context) => discloseTemplate(command, values, context),
      timeout: command.timeout,
      run: (context) => runTemplate(command, values, context),
    }),
  };
}

function fromWorkflow(
  written: NonNullable<Definition['workflow']>,
  surroundings: Surroundings,
  report: Report,
): Behaviour {
  const workflow = compileWorkflow(written, ['workflow'], surroundings, report);
  const safe = workflow.steps.every(({ call }) => call.safe);
  return {
    slots: compileTemplate(written, [], () => {}).slots,
    safe,
    basedOn: 'workflow',
    outputSchema: WORKFLOW_OUTPUT,
    execution: { taskSupport: 'optional' },
    plan: (values) => ({
      safe,
      timeout: WORKFLOW_SECONDS,
      disclose: async () => ({ arguments: { ...values, 'its steps': written.steps } }),
      run: (context) => startWorkflow(workflow, values, context).result,
    }),
  };
}
