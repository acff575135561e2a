import { formatProblem, type Problem } from '../../schema/json-schema.ts';
import { suggestName } from '../../schema/nearest.ts';
import { invalid, type Tool, type ToolContext } from '../tool.ts';
import { compileWorkflow, type Workflow } from './compile.ts';
import { inBackground } from './jobs.ts';
import { startWorkflow, type WorkflowResult } from './run.ts';
import type { WrittenWorkflow } from './schema.ts';

export { poll } from './jobs.ts';

export async function launch(
  written: WrittenWorkflow & { background?: boolean },
  context: ToolContext,
): Promise<WorkflowResult> {
  const workflow = await check(written, context);
  const start = (within: ToolContext) => startWorkflow(workflow, {}, within);
  return written.background ? inBackground(start, context) : start(context).result;
}

/** Compiles a workflow that a caller sent, or refuses it. */
export async function check(written: WrittenWorkflow, context: ToolContext): Promise<Workflow> {
  const { config } = context;
  const tools = await context.tools(written.steps?.map(({ tool }) => tool));
  function toolNamed(name: string): Tool | string {
    if (config.tools[name] === 'off') return 'is switched off.';
    const tool = stepTool(name, tools);
    const isUnlisted = typeof tool !== 'string' && tool.listAs && !tool.listAs(tool, config);
    return isUnlisted ? `is ${name}, which the user has not set up.` : tool;
  }

  const problems: Problem[] = [];
  const report = (problem: Problem) => problems.push(problem);
  const workflow = compileWorkflow(written, [], { toolNamed, inputs: [] }, report);
  if (problems.length > 0) {
    throw invalid(`${problems.slice(0, 10).map(formatProblem).join(' ')} Nothing was run.`);
  }
  return workflow;
}

/** The tool, or why it cannot be a step. */
export function stepTool(name: string, tools: readonly Tool[]): Tool | string {
  // The slots of the inner steps would be taken for the outer workflow's.
  if (name === 'workflow') return 'cannot be workflow: put its steps here.';
  const names = tools.map((tool) => tool.name);
  return tools[names.indexOf(name)] ?? `is not a tool. ${suggestName(name, names)}`;
}
