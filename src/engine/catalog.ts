import type { Config } from '../config/schema.ts';
import { lazy } from '../contract/lazy.ts';
import type { ServerStatus } from '../contract/messages.ts';
import { RELAYED_METHODS } from '../contract/peer.ts';
import { mayBeOf } from '../policy/server-names.ts';
import type { Problem } from '../schema/json-schema.ts';
import { slipOf, suggestName } from '../schema/nearest.ts';
import { oncePerTurn } from '../store/batch.ts';
import type { Home } from '../store/home.ts';
import { approvalsIn, findToolFiles, stampOfAll, type ToolFile } from '../store/tool-files.ts';
import type { Tool } from '../tools/tool.ts';
import type { Gateway } from './gateway.ts';
import type { Hosting } from './hosting.ts';
import type { Call } from './parts.ts';
import { createRegistry, LIST_LIMIT, type Registry } from './registry.ts';

/** The tools that there are: the built-in ones, the user's own and those of hosted servers. */
export interface Catalog {
  builtIn: Registry;
  current(config: Config): Promise<Registry>;
  /** The same, once any server that was never listed and may have one of these has been. */
  including(config: Config, names: readonly string[], call: Call): Promise<Registry>;
  /** Also looks into the files that wait for approval. */
  inspect(config: Config): Promise<Pick<ServerStatus, 'ownTools' | 'servers'>>;
  /** Settings that name a tool which does not exist. */
  problemsIn(config: Config): Problem[];
}

const loadSources = lazy(() => import('../tools/own/sources.ts'));
const loadOwn = lazy(() => import('../tools/own/load.ts'));

export function openCatalog(
  home: Home,
  tools: readonly Tool[],
  folders: readonly string[],
  hosting: Hosting,
): Catalog {
  const builtIn = createRegistry(tools);
  const builtInNames = tools.map(({ name }) => name);

  async function sourcesOf(config: Config, files: ToolFile[], inspect: boolean) {
    if (files.length === 0 && Object.keys(config.ownTools).length === 0) return [];
    const { settingsSource, fileSource } = await loadSources();
    const fromFiles = await Promise.all(files.map((file) => fileSource(home, file, inspect)));
    return [settingsSource(config.ownTools), ...fromFiles];
  }

  async function load(config: Config, files: ToolFile[], inspect: boolean, gateway?: Gateway) {
    const sources = await sourcesOf(config, files, inspect);
    // The user's own tools keep their names, and can have hosted ones as steps.
    const ownNames = sources.flatMap(({ approved, definitions }) =>
      approved ? Object.keys(definitions) : [],
    );
    const hosted = gateway?.tools([...builtInNames, ...ownNames], config);
    const others = hosted?.tools ?? [];
    const own =
      sources.length > 0
        ? (await loadOwn()).loadOwnTools(sources, tools, config, others)
        : { tools: [], files: [], faults: [] };
    const explain = hosted && ((name: string) => gateway?.absence(name, hosted, config));
    const registry = createRegistry([...tools, ...own.tools, ...others], own, explain);
    return { registry, own, hosted };
  }

  /** Loads again only when the settings, a file or a server's offer have changed. */
  function follow(inspect: boolean) {
    let last: { config: Config; stamp: string; loaded: ReturnType<typeof load> } | undefined;
    return async (config: Config) => {
      const gateway = await hosting.gatewayFor(config);
      const files = findToolFiles(home, config.toolFiles, folders);
      const stamp = `${gateway?.follow(config)} ${stampOfAll(home, files)}`;
      if (last?.config !== config || last.stamp !== stamp) {
        last = { config, stamp, loaded: load(config, files, inspect, gateway) };
      }
      return last.loaded;
    };
  }
  const usable = follow(false);
  const inspected = follow(true);
  const forCalls = oncePerTurn(usable);
  const current = async (config: Config) => (await usable(config)).registry;

  /** A name may be that of a tool in a file which is broken just now, or in another repository. */
  const mayBeInAFile = (name: string, config: Config) =>
    !slipOf(name, builtInNames) && (config.toolFiles.length > 0 || approvalsIn(home).any());

  /** What a server offers is not known until it has run. */
  const mayBeHosted = (name: string, { servers }: Config) =>
    !slipOf(name, builtInNames) &&
    Object.entries(servers).some(([key, setting]) => mayBeOf(key, setting, name));

  function unknownNames(setting: 'tools' | 'rateLimits', config: Config, more: string[] = []) {
    const known = [...builtInNames, ...Object.keys(config.ownTools), ...more];
    return Object.keys(config[setting])
      .filter((name) => !known.includes(name) && !RELAYED_METHODS.includes(name))
      .filter((name) => !mayBeHosted(name, config) && !mayBeInAFile(name, config))
      .map((name) => ({
        place: [setting, name],
        message: `is not a tool. ${suggestName(name, known)}`,
      }));
  }

  return {
    builtIn,
    current,
    async including(config, names, call) {
      const { registry, own } = await forCalls(config);
      const missing = names.filter((name) => !registry.get(name));
      const gateway = hosting.loaded();
      if (!gateway || missing.length === 0) return registry;

      // One of the user's own tools is at fault for as long as a step of it is unknown.
      const isOwn = own.faults.some(({ tool }) => tool && missing.includes(tool));
      await gateway.seek(config, call, isOwn ? undefined : missing, async () => {
        const next = await current(config);
        return missing.every((name) => next.get(name));
      });
      return current(config);
    },
    async inspect(config) {
      const { own, hosted } = await inspected(config);
      const servers = (hosted && hosting.loaded()?.status(hosted, config)) ?? {};
      return { ownTools: { files: own.files, faults: own.faults }, servers };
    },
    problemsIn: (config) => [
      ...unknownNames('tools', config),
      ...unknownNames('rateLimits', config, [LIST_LIMIT]),
    ],
  };
}
