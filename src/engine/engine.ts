import { defaultConfig, type Outcome } from '../config/parse.ts';
import type { Config } from '../config/schema.ts';
import { Failure } from '../contract/failure.ts';
import { lazy } from '../contract/lazy.ts';
import type { ServerStatus, ToolListing } from '../contract/messages.ts';
import { PRODUCT } from '../contract/product.ts';
import { openNetwork } from '../net/network.ts';
import type { Resolver } from '../net/scope.ts';
import { formatProblem } from '../schema/json-schema.ts';
import { openAuditWriter } from '../store/audit/writer.ts';
import { openConfigFile, type Settings } from '../store/config-file.ts';
import type { Home } from '../store/home.ts';
import { openLimiter } from '../store/limits.ts';
import type { ReadSecret } from '../store/secrets/values.ts';
import type { Resource, Tool, ToolResult } from '../tools/tool.ts';
import { runCall } from './call.ts';
import { openCatalog } from './catalog.ts';
import type { Log } from './log.ts';
import type { Call, Parts } from './parts.ts';
import { isEnabled, LIST_LIMIT, limitKey, type Registry } from './registry.ts';

export interface EngineOptions {
  home: Home;
  tools: readonly Tool[];
  log: Log;
  env: NodeJS.ProcessEnv;
  roots?: readonly string[];
  /** Defaults to the system's. */
  resolve?: Resolver;
}

export interface Engine {
  find(tool: string): Promise<ToolListing | undefined>;
  call(call: Call): Promise<ToolResult | Failure>;
  /** The tools that are switched on. Throws a Failure past the rate limit. */
  list(): Promise<ToolListing[]>;
  status(): Promise<ServerStatus>;
  /** Calls back when `list` would give another answer. Returns a function that stops watching. */
  watchTools(onChange: () => void): () => void;
  /** Waits for running calls to be audited. Cancel them first. */
  close(): Promise<void>;
}

const WATCH_MS = 250;

const defaults = lazy(defaultConfig);
const loadResolver = lazy(() => import('../net/resolver.ts'));
const resolveWithSystem: Resolver = async (host) => (await loadResolver()).resolveWithSystem(host);

export function createEngine({
  home,
  tools,
  log,
  env,
  roots = [],
  resolve = resolveWithSystem,
}: EngineOptions): Engine {
  const catalog = openCatalog(home, tools, roots);
  const configFile = openConfigFile(home, (config) => catalog.problemsIn(config));
  const limiter = openLimiter(home);
  const network = openNetwork(home);
  const results = lazy(async () => (await import('../store/results.ts')).openResults(home));
  const secrets = lazy(async () =>
    (await import('../store/secrets/values.ts')).secretReader(home, env),
  );
  const readSecret: ReadSecret = async (secret, signal) => (await secrets())(secret, signal);
  const resources = new Map<() => Resource, Resource>();
  const running = new Set<Promise<unknown>>();
  const idPrefix = Date.now().toString(36) + Math.random().toString(36).slice(2, 8);
  let calls = 0;

  const parts: Parts = {
    home,
    catalog,
    log,
    audit: openAuditWriter(home),
    services: { limiter, resolve, results, readSecret, env },
    roots,
    shared<T extends Resource>(open: () => T) {
      if (!resources.has(open)) resources.set(open, open());
      return resources.get(open) as T;
    },
    call: (call) => runCall(parts, call),
    readSettings: () => configFile.read(),
    networkFor: network.forCall,
    nextRequestId: () => `${idPrefix}-${++calls}`,
  };

  /** Under broken settings tools are still listed, so that a call can say what is wrong. */
  const configOf = (settings: Outcome<Settings>) =>
    settings.ok ? settings.value.config : defaults();

  const enabledIn = (registry: Registry, config: Config) =>
    registry.listings(config).filter(({ name }) => isEnabled(config, name));

  return {
    find: async (tool) =>
      catalog.builtIn.get(tool) ??
      (await catalog.current(configOf(await configFile.read()))).get(tool),
    call: (call) =>
      new Promise((answer) => {
        const ended = runCall(parts, { answerEarly: answer, ...call }).then((outcome) => {
          running.delete(ended);
          answer(outcome);
        });
        running.add(ended);
      }),
    async list() {
      const config = configOf(await configFile.read());
      try {
        await limiter.enforce('rateLimits', LIST_LIMIT, config.rateLimits[LIST_LIMIT]);
      } catch (error) {
        // Listing has no effects, so an unwritable home is left for the first call to report.
        if (error instanceof Failure) throw error;
      }
      return enabledIn(await catalog.current(config), config);
    },
    async status() {
      const settings = await configFile.read();
      const config = configOf(settings);
      const registry = await catalog.current(config);
      return {
        version: PRODUCT.version,
        pid: process.pid,
        tools: registry.listings(config).map((listing) => {
          const { name, basedOn, source } = registry.get(listing.name) as Tool;
          const rateLimit = config.rateLimits[limitKey(config, { name, basedOn })] ?? 'off';
          return { ...listing, enabled: isEnabled(config, name), rateLimit, source };
        }),
        ownTools: await catalog.inspect(config),
        servers: {},
        problems: settings.ok ? [] : settings.problems.map(formatProblem),
      };
    },
    watchTools(onChange) {
      let last: { config: Config; registry: Registry; listing: string } | undefined;
      async function look(): Promise<void> {
        const config = configOf(await configFile.read());
        const registry = await catalog.current(config);
        if (last?.config === config && last.registry === registry) return;
        const listing = JSON.stringify(enabledIn(registry, config));
        if (last && last.listing !== listing) onChange();
        last = { config, registry, listing };
      }
      void look();
      const timer = setInterval(() => void look(), WATCH_MS).unref();
      return () => clearInterval(timer);
    },
    async close() {
      await Promise.allSettled([...resources.values()].map(async (resource) => resource.close()));
      await Promise.all(running);
      network.close();
      limiter.close();
      parts.audit.close();
    },
  };
}
