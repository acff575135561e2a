import type { Config } from '../config/schema.ts';
import { lazy } from '../contract/lazy.ts';
import type { OwnToolsStatus } from '../contract/messages.ts';
import type { Problem } from '../schema/json-schema.ts';
import { slipOf, suggestName } from '../schema/nearest.ts';
import type { Home } from '../store/home.ts';
import { approvalsIn, findToolFiles, stampOfAll, type ToolFile } from '../store/tool-files.ts';
import type { Tool } from '../tools/tool.ts';
import { createRegistry, LIST_LIMIT, type Registry } from './registry.ts';

/** The tools that there are: the built-in ones, and the user's own as they stand on disk. */
export interface Catalog {
  builtIn: Registry;
  current(config: Config): Promise<Registry>;
  /** Also looks into the files that wait for approval. */
  inspect(config: Config): Promise<OwnToolsStatus>;
  /** Settings that name a tool which does not exist. */
  problemsIn(config: Config): Problem[];
}

const loadSources = lazy(() => import('../tools/own/sources.ts'));
const loadOwn = lazy(() => import('../tools/own/load.ts'));

export function openCatalog(
  home: Home,
  tools: readonly Tool[],
  folders: readonly string[],
): Catalog {
  const builtIn = createRegistry(tools);
  const builtInNames = tools.map(({ name }) => name);

  async function load(config: Config, files: ToolFile[], inspect: boolean) {
    if (files.length === 0 && Object.keys(config.ownTools).length === 0) {
      return { registry: builtIn, files: [], faults: [] };
    }
    const [{ settingsSource, fileSource }, { loadOwnTools }] = await Promise.all([
      loadSources(),
      loadOwn(),
    ]);
    const fromFiles = await Promise.all(files.map((file) => fileSource(home, file, inspect)));
    const own = loadOwnTools([settingsSource(config.ownTools), ...fromFiles], tools, config);
    const { files: listed, faults } = own;
    return { registry: createRegistry([...tools, ...own.tools], own), files: listed, faults };
  }

  /** Loads again only when the settings or a file have changed. */
  function follow(inspect: boolean) {
    let last: { config: Config; stamp: string; loaded: ReturnType<typeof load> } | undefined;
    return (config: Config) => {
      const files = findToolFiles(home, config.toolFiles, folders);
      const stamp = stampOfAll(home, files);
      if (last?.config !== config || last.stamp !== stamp) {
        last = { config, stamp, loaded: load(config, files, inspect) };
      }
      return last.loaded;
    };
  }
  const usable = follow(false);
  const inspected = follow(true);

  /** A name may be that of a tool in a file which is broken just now, or in another repository. */
  const mayBeInAFile = (name: string, config: Config) =>
    !slipOf(name, builtInNames) && (config.toolFiles.length > 0 || approvalsIn(home).any());

  function unknownNames(setting: 'tools' | 'rateLimits', config: Config, more: string[] = []) {
    const known = [...builtInNames, ...Object.keys(config.ownTools), ...more];
    return Object.keys(config[setting])
      .filter((name) => !known.includes(name) && !mayBeInAFile(name, config))
      .map((name) => ({
        place: [setting, name],
        message: `is not a tool. ${suggestName(name, known)}`,
      }));
  }

  return {
    builtIn,
    current: async (config) => (await usable(config)).registry,
    async inspect(config) {
      const { files, faults } = await inspected(config);
      return { files, faults };
    },
    problemsIn: (config) => [
      ...unknownNames('tools', config),
      ...unknownNames('rateLimits', config, [LIST_LIMIT]),
    ],
  };
}
