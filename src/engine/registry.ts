import type { Config } from '../config/schema.ts';
import { Failure } from '../contract/failure.ts';
import type { OwnToolsStatus, ToolListing } from '../contract/messages.ts';
import { isRecord } from '../schema/json-schema.ts';
import { suggestName } from '../schema/nearest.ts';
import { type Prepared, prepare } from '../tools/prepare.ts';
import { invalid, type Tool } from '../tools/tool.ts';

/** The key in `rateLimits` that is not a tool. */
export const LIST_LIMIT = 'tools/list';

/** Gemini CLI adds this to every call, for its own scheduler. */
const CLIENT_ONLY_ARGUMENT = 'wait_for_previous';

/** A fixed set of tools. */
export interface Registry {
  tools: readonly Tool[];
  get(name: string): Tool | undefined;
  /** The tools that these settings give, switched on or not. */
  listings(config: Config): ToolListing[];
  prepare(name: string, input: unknown): Prepared;
}

/** `own` and `explain` account for the tools that are not among them. */
export function createRegistry(
  tools: readonly Tool[],
  own?: OwnToolsStatus,
  explain?: (name: string) => Failure | undefined,
): Registry {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));

  function absence(name: string): Failure {
    const fault = own?.faults.find(({ tool }) => tool === name);
    if (fault) {
      const where = fault.file ?? 'the settings';
      return new Failure('CONFIG', `The user must mend this tool, in ${where}: ${fault.message}`);
    }
    const explained = explain?.(name);
    if (explained) return explained;
    const hint = suggestName(name, [...byName.keys()]);
    const waiting = own?.files.find(({ approved }) => !approved);
    const why = waiting ? ` The user has not approved the tools in ${waiting.path}.` : '';
    return invalid(`There is no tool "${name.slice(0, 80)}". ${hint}${why}`);
  }

  return {
    tools,
    get: (name) => byName.get(name),
    listings: (config) =>
      tools.flatMap((tool) => {
        const listing = listingOf(tool);
        return tool.listAs ? (tool.listAs(listing, config) ?? []) : listing;
      }),
    prepare(name, given) {
      const tool = byName.get(name);
      if (!tool) return { input: given, plan: absence(name) };
      const isTools = CLIENT_ONLY_ARGUMENT in tool.inputSchema.properties;
      return prepare(tool, isTools ? (given ?? {}) : withoutClientOnly(given ?? {}));
    },
  };
}

export function listingOf(tool: Tool): ToolListing {
  const { name, title, description, annotations, inputSchema, outputSchema, execution } = tool;
  return { name, title, description, annotations, inputSchema, outputSchema, execution };
}

export function isEnabled(config: Config, name: string): boolean {
  return config.tools[name] !== 'off';
}

/** The limit that a tool's calls count against, and where it is set. */
export function limitOf({ rateLimits }: Config, { name, basedOn, sharedLimit }: Tool) {
  const hasOwn = Object.hasOwn(rateLimits, name);
  if (sharedLimit && !hasOwn) return sharedLimit;
  const key = hasOwn ? name : (basedOn ?? name);
  return { setting: 'rateLimits', key, limit: rateLimits[key] };
}

function withoutClientOnly(input: unknown): unknown {
  if (!isRecord(input) || !(CLIENT_ONLY_ARGUMENT in input)) return input;
  const { [CLIENT_ONLY_ARGUMENT]: _ignored, ...rest } = input;
  return rest;
}
