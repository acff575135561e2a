import type { Config } from '../config/schema.ts';
import type { Caller } from '../contract/caller.ts';
import { Failure } from '../contract/failure.ts';
import { suggestName } from '../schema/nearest.ts';

/** What a caller may see and use. It only narrows: switches, rules and limits still apply. */
export interface Profile {
  hasTool(this: void, tool: { name: string; server?: string }): boolean;
  /** For a hosted server's prompts and resources. */
  hasServer(this: void, key: string): boolean;
}

const EVERYTHING: Profile = { hasTool: () => true, hasServer: () => true };

/** Any tool's result may be cut, and this reads only what the caller was already given. */
const IN_EVERY_PROFILE = 'read_result';

export function covers(entry: string, name: string): boolean {
  return entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : entry === name;
}

/** Throws if the caller is held to a profile that the settings do not have. */
export function profileOf({ profiles }: Config, caller?: Pick<Caller, 'profile'>): Profile {
  const name = caller?.profile;
  if (name === undefined) return EVERYTHING;
  if (!Object.hasOwn(profiles, name)) {
    const known = Object.keys(profiles);
    const hint = known.length > 0 ? suggestName(name, known) : 'The profiles setting is empty.';
    const what = `There is no profile "${name}", so this client may use nothing.`;
    throw new Failure('CONFIG', `${what} ${hint}`);
  }
  const { tools = [], servers = [] } = profiles[name] ?? {};
  return {
    hasTool: ({ name, server }) =>
      name === IN_EVERY_PROFILE ||
      tools.some((entry) => covers(entry, name)) ||
      (server !== undefined && servers.includes(server)),
    hasServer: (key) => servers.includes(key),
  };
}
