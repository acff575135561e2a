import { covers, profileOf } from '../../policy/profiles.ts';
import { mayBeOf } from '../../policy/server-names.ts';
import { suggestName } from '../../schema/nearest.ts';
import { configIn, inspect } from './inspect.ts';
import type { Launch } from './launch.ts';

/** For `doctor`. An entry that names nothing gives nothing, so it refuses no call, but it is told. */
export async function checkProfiles({ home, roots, profile }: Launch): Promise<string> {
  const config = await configIn(home).catch(() => undefined);
  if (!config) return 'not checked';
  profileOf(config, { profile });

  const status = await inspect(home, roots);
  const hosted = Object.values(status.servers).flatMap(({ tools }) => tools);
  const names = [...status.tools, ...hosted].map(({ name }) => name);
  const keys = Object.keys(config.servers);
  const unlisted = Object.entries(config.servers).filter(([key]) => !status.servers[key]?.listed);
  const mayExist = (entry: string) =>
    names.some((name) => covers(entry, name)) ||
    unlisted.some(([key, setting]) => mayBeOf(key, setting, entry));

  const faults = Object.entries(config.profiles).flatMap(([name, { tools = [], servers = [] }]) => [
    ...tools
      .filter((entry) => !mayExist(entry))
      .map(
        (entry) => `profiles.${name} has no tool "${entry}" to give. ${suggestName(entry, names)}`,
      ),
    ...servers
      .filter((key) => !keys.includes(key))
      .map((key) => `profiles.${name} has no server "${key}" to give. ${suggestName(key, keys)}`),
  ]);
  if (faults.length > 0) throw new Error(faults.join(' '));
  return Object.keys(config.profiles).join(', ') || 'none';
}
