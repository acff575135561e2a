import type { Config } from '../config/schema.ts';
import { Failure, toFailure } from '../contract/failure.ts';
import { lazy } from '../contract/lazy.ts';
import type { ToolListing } from '../contract/messages.ts';
import { checker } from '../schema/check.ts';
import { formatProblem, isRecord, type Problem } from '../schema/json-schema.ts';
import { suggestName } from '../schema/nearest.ts';
import type { Plan, Tool } from '../tools/tool.ts';

/** The key in `rateLimits` that is not a tool. */
export const LIST_LIMIT = 'tools/list';

/** Gemini CLI adds this to every call, for its own scheduler. */
const CLIENT_ONLY_ARGUMENT = 'wait_for_previous';

const MAX_DEPTH = 200;

export interface Registry {
  tools: readonly Tool[];
  /** The tools that these settings give, switched on or not. */
  listings(config: Config): ToolListing[];
  has(name: string): boolean;
  /** Coerces and validates. Gives the arguments as understood, and a plan or the reason for none. */
  prepare(name: string, input: unknown): { input: unknown; plan: Plan | Failure };
  /** Settings that name a tool which does not exist. */
  problemsIn(config: Config): Problem[];
}

export function createRegistry(tools: readonly Tool[]): Registry {
  const names = tools.map(({ name }) => name);
  const entries = new Map(
    tools.map((tool) => [
      tool.name,
      { tool, check: lazy(() => checker(tool.name, tool.inputSchema)) },
    ]),
  );

  function prepare(name: string, given: unknown): ReturnType<Registry['prepare']> {
    const entry = entries.get(name);
    if (!entry) {
      const message = `There is no tool "${name.slice(0, 80)}". ${suggestName(name, names)}`;
      return { input: given, plan: new Failure('INVALID_ARGUMENTS', message) };
    }
    if (isDeeperThan(MAX_DEPTH, given)) {
      const message = `The arguments are nested more than ${MAX_DEPTH} deep.`;
      return { input: given, plan: new Failure('INVALID_ARGUMENTS', message) };
    }
    const { value: input, problems } = entry.check()(withoutClientOnly(given ?? {}));
    if (problems.length > 0) {
      return {
        input,
        plan: new Failure('INVALID_ARGUMENTS', problems.map(formatProblem).join(' ')),
      };
    }
    try {
      return { input, plan: entry.tool.plan(input) };
    } catch (error) {
      return { input, plan: toFailure(error) };
    }
  }

  function unknownNames(
    setting: 'tools' | 'rateLimits',
    config: Config,
    known: string[],
  ): Problem[] {
    return Object.keys(config[setting])
      .filter((name) => !known.includes(name))
      .map((name) => ({
        place: [setting, name],
        message: `is not a tool. ${suggestName(name, known)}`,
      }));
  }

  return {
    tools,
    listings: (config) =>
      tools.flatMap(({ plan: _plan, places: _places, listAs, ...listing }) =>
        listAs ? (listAs(listing, config) ?? []) : listing,
      ),
    has: (name) => entries.has(name),
    prepare,
    problemsIn: (config) => [
      ...unknownNames('tools', config, names),
      ...unknownNames('rateLimits', config, [...names, LIST_LIMIT]),
    ],
  };
}

export function isEnabled(config: Config, name: string): boolean {
  return config.tools[name] !== 'off';
}

function withoutClientOnly(input: unknown): unknown {
  if (!isRecord(input) || !(CLIENT_ONLY_ARGUMENT in input)) return input;
  const { [CLIENT_ONLY_ARGUMENT]: _ignored, ...rest } = input;
  return rest;
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((member) => isDeeperThan(depth - 1, member));
}
