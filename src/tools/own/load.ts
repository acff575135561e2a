import { faultInName } from '../../authoring/names.ts';
import type { Config } from '../../config/schema.ts';
import { messageOf } from '../../contract/failure.ts';
import type { OwnToolsStatus } from '../../contract/messages.ts';
import type { Problem } from '../../schema/json-schema.ts';
import { slipOf, suggestName } from '../../schema/nearest.ts';
import type { Tool } from '../tool.ts';
import { stepTool } from '../workflow/launch.ts';
import { defineOwnTool } from './define.ts';
import type { Definition } from './schema.ts';
import type { Source } from './sources.ts';

export interface OwnTools extends OwnToolsStatus {
  tools: Tool[];
}

/** Makes a tool of each sound definition in an approved source, and a fault of each broken one. */
export function loadOwnTools(
  sources: Source[],
  builtIn: readonly Tool[],
  config: Config,
  hosted: readonly Tool[] = [],
): OwnTools {
  const builtInNames = builtIn.map(({ name }) => name);
  const faults = sources.flatMap((source) => source.faults);
  const report = (source: Source, name: string, { place, message }: Problem) =>
    faults.push({ ...source.locate({ place: [name, ...place], message }), tool: name });

  // A file that waits for approval comes last, so that it can take no name from another.
  const owners = new Map<string, Source>();
  for (const source of sources.toSorted((a, b) => Number(b.approved) - Number(a.approved))) {
    for (const name of Object.keys(source.definitions)) {
      const owner = owners.get(name);
      const message = owner
        ? `is already defined in ${owner.file ?? 'the settings'}.`
        : faultInName(name, builtInNames);
      if (message) report(source, name, { place: [], message });
      else owners.set(name, source);
    }
  }

  /** A tool, or why a workflow cannot use it. */
  const made = new Map<string, Tool | string>();

  function toolNamed(name: string, user: Source): Tool | string {
    const source = owners.get(name);
    if (!source || (user.approved && !source.approved))
      return stepTool(name, [...builtIn, ...hosted]);
    const known = made.get(name);
    if (known) return known;

    made.set(name, `leads back to ${name}, and so would never end.`);
    const outcome = define(name, source);
    if (Array.isArray(outcome)) for (const problem of outcome) report(source, name, problem);
    made.set(name, Array.isArray(outcome) ? `is ${name}, which has a fault.` : outcome);
    return toolNamed(name, user);
  }

  // The settings may name the tools of other repositories, so a slip there shows only here.
  const isStray = (key: string) =>
    !owners.has(key) && ![...builtIn, ...hosted].some(({ name }) => name === key);
  const strays = (['tools', 'rateLimits'] as const).flatMap((setting) =>
    Object.keys(config[setting]).flatMap((key) => (isStray(key) ? { setting, key } : [])),
  );

  function define(name: string, source: Source): Tool | Problem[] {
    const slip = strays.find(({ key }) => slipOf(key, [name]));
    if (slip) {
      const message = `is held back: the setting ${slip.setting}.${slip.key} names no tool, and may be meant for it.`;
      return [{ place: [], message }];
    }
    try {
      const tool = defineOwnTool(name, source.definitions[name], (step) => toolNamed(step, source));
      if (Array.isArray(tool)) return tool;
      const { sql } = source.definitions[name] as Definition;
      return (
        faultInDatabase(sql?.database, config) ?? { ...tool, source: source.file ?? 'settings' }
      );
    } catch (error) {
      return [{ place: [], message: `cannot be read: ${messageOf(error)}.` }];
    }
  }

  const tools = [...owners].flatMap(([name, source]) => {
    const tool = toolNamed(name, source);
    return typeof tool === 'string' || !source.approved ? [] : tool;
  });
  const files = sources.flatMap(({ file, approved, definitions }) =>
    file ? { path: file, approved, tools: Object.keys(definitions) } : [],
  );
  return { tools, faults, files };
}

function faultInDatabase(name: unknown, { databases }: Config): Problem[] | undefined {
  if (typeof name !== 'string' || name.includes('{{') || Object.hasOwn(databases, name)) return;
  const known = Object.keys(databases);
  const hint = known.length > 0 ? ` ${suggestName(name, known)}` : '';
  return [{ place: ['sql', 'database'], message: `is not in the databases setting.${hint}` }];
}
