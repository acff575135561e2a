import { type Failure, toFailure } from '../contract/failure.ts';
import { oncePer } from '../contract/lazy.ts';
import { isTooDeep } from '../contract/nesting.ts';
import { type Check, checker } from '../schema/check.ts';
import { formatProblem } from '../schema/json-schema.ts';
import { invalid, type Plan, type Tool } from './tool.ts';

export interface Prepared {
  /** The arguments as understood. */
  input: unknown;
  plan: Plan | Failure;
}

const MAX_DEPTH = 200;

export const checkOf = oncePer(
  (tool: Tool): Check => tool.check ?? checker(tool.name, tool.inputSchema),
);

/** Coerces and validates. Gives a plan, or the reason for none. */
export function prepare(tool: Tool, given: unknown): Prepared {
  if (isTooDeep(given, MAX_DEPTH)) return tooDeep(given);
  const { value: input, problems } = checkOf(tool)(given);
  // Coercion may have parsed JSON text.
  if (isTooDeep(input, MAX_DEPTH)) return tooDeep(given);
  if (problems.length > 0) return { input, plan: invalid(problems.map(formatProblem).join(' ')) };
  try {
    return { input, plan: tool.plan(input) };
  } catch (error) {
    return { input, plan: toFailure(error) };
  }
}

function tooDeep(input: unknown): Prepared {
  return { input, plan: invalid(`The arguments are nested more than ${MAX_DEPTH} deep.`) };
}
