import { defaultConfig, type Outcome } from '../config/parse.ts';
import type { Config } from '../config/schema.ts';
import type { Caller } from '../contract/caller.ts';
import { Failure } from '../contract/failure.ts';
import { lazy } from '../contract/lazy.ts';
import type { HostedStatus, ServerStatus, ToolListing } from '../contract/messages.ts';
import type { ListName, Message } from '../contract/peer.ts';
import { PRODUCT } from '../contract/product.ts';
import type { Offered } from '../contract/upstream.ts';
import { openNetwork } from '../net/network.ts';
import type { Resolver } from '../net/scope.ts';
import { profileOf } from '../policy/profiles.ts';
import { formatProblem } from '../schema/json-schema.ts';
import { openConfigFile, type Settings } from '../store/config-file.ts';
import type { Home } from '../store/home.ts';
import type { ReadSecret } from '../store/secrets/values.ts';
import { homeStore, type Store } from '../store/store.ts';
import type { Tool, ToolResult } from '../tools/tool.ts';
import { runCall } from './call.ts';
import { openCatalog } from './catalog.ts';
import { openHosting } from './hosting.ts';
import type { Log } from './log.ts';
import type { Observer } from './observer.ts';
import { type Call, type Parts, usable } from './parts.ts';
import { isEnabled, LIST_LIMIT, limitOf, listingOf, type Registry } from './registry.ts';
import { openResources, type Resources } from './resources.ts';

export interface EngineOptions {
  home: Home;
  tools: readonly Tool[];
  log: Log;
  env: NodeJS.ProcessEnv;
  roots?: readonly string[];
  /** Other machines can reach this server, so the defaults that suit its own user are off. */
  exposed?: boolean;
  /** Defaults to the system's. */
  resolve?: Resolver;
  /** Defaults to the home. The engine closes it. */
  store?: Store;
  observe?: Observer;
}

export interface Engine {
  find(tool: string): Promise<ToolListing | undefined>;
  call(call: Call): Promise<ToolResult | Failure>;
  /** The tools that are switched on. Throws a Failure past the rate limit. */
  list(caller?: Caller): Promise<ToolListing[]>;
  /** How many `list` would give, with no limit spent and no server started. Throws if the settings are broken. */
  countTools(profile?: string): Promise<number>;
  /** The hosted servers' prompts, resources or templates. */
  listOf(list: ListName, caller: Caller): Promise<Offered[]>;
  /** The hosted servers' instructions, as far as they are known. No server is started for them. */
  instructions(caller: Caller): Promise<string | undefined>;
  status(): Promise<ServerStatus>;
  /** What is wrong with the store, if calls would be refused for it. */
  checkStore(): Promise<string | undefined>;
  /** Starts a hosted server unless it runs, and stores what it offers. */
  startServer(key: string, caller: Caller): Promise<HostedStatus | undefined>;
  /** Passes on the hosted servers' notifications that belong to no call. Returns a function that stops. */
  listen(caller: Caller, notify: (message: Message) => void): () => void;
  /** Calls back when `list` would give another answer. Returns a function that stops watching. */
  watchTools(onChange: () => void): () => void;
  /** Ends what was kept for a caller that is gone. Cancel its calls first. */
  release(callerId: string): Promise<void>;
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
  exposed = false,
  resolve = resolveWithSystem,
  store = homeStore(home),
  observe,
}: EngineOptions): Engine {
  const { limiter, results } = store;
  const network = openNetwork(store.cache);
  const secrets = lazy(async () =>
    (await import('../store/secrets/values.ts')).secretReader(home, env),
  );
  const readSecret: ReadSecret = async (secret, signal) => (await secrets())(secret, signal);
  const services = { limiter, resolve, results, readSecret, env };
  const settings = async () => usable(home, await configFile.read());
  const hosting = openHosting({ home, roots, services, settings }, () => void look());
  const catalog = openCatalog(home, tools, roots.length > 0 || exposed ? roots : ['.'], hosting);
  const configFile = openConfigFile(home, (config) => catalog.problemsIn(config), exposed);
  const resources = openResources();
  const owned = new Map<string, Resources>();
  const running = new Set<Promise<unknown>>();
  const idPrefix = Date.now().toString(36) + Math.random().toString(36).slice(2, 8);
  let calls = 0;

  const parts: Parts = {
    home,
    catalog,
    log,
    store,
    observe,
    services,
    hosting,
    roots,
    exposed,
    shared: resources.get,
    owned({ id }, open) {
      const own = owned.get(id) ?? openResources();
      owned.set(id, own);
      return own.get(open);
    },
    call: (call) => runCall(parts, call),
    readSettings: () => configFile.read(),
    networkFor: network.forCall,
    nextRequestId: () => `${idPrefix}-${++calls}`,
  };

  let sound: Config | undefined;
  let standIn: Config | undefined;

  /**
   * Under broken settings tools are still listed, so that a call can say what is wrong. Hosted
   * servers keep running and keep their state, but none is started.
   */
  function configOf(settings: Outcome<Settings>): Config {
    if (settings.ok) return (sound = settings.value.config);
    const servers = sound?.servers ?? defaults().servers;
    if (standIn?.servers !== servers) standIn = { ...defaults(), servers, paused: true };
    return standIn;
  }

  /** The settings for a list. Throws a Failure past the rate limit. */
  async function admitList(caller?: Caller): Promise<Config> {
    const settings = await configFile.read();
    // The defaults have no profiles to go by.
    const config =
      caller?.profile === undefined ? configOf(settings) : usable(home, settings).config;
    try {
      await limiter.enforce('rateLimits', LIST_LIMIT, config.rateLimits[LIST_LIMIT]);
    } catch (error) {
      // Listing has no effects, so a broken store is left for the first call to report.
      if (error instanceof Failure) throw error;
    }
    return config;
  }

  const enabledIn = (registry: Registry, config: Config) =>
    registry.listings(config).filter(({ name }) => isEnabled(config, name));

  async function offered(config: Config, { hasTool }: ReturnType<typeof profileOf>) {
    const registry = await catalog.current(config);
    return enabledIn(registry, config).filter(({ name }) => hasTool(registry.get(name) as Tool));
  }

  const watchers = new Set<() => void>();
  let watching: NodeJS.Timeout | undefined;
  let last: { config: Config; registry: Registry; listing: string } | undefined;

  /** One look serves every watcher. */
  async function look(): Promise<void> {
    const config = configOf(await configFile.read());
    const registry = await catalog.current(config);
    if (last?.config === config && last.registry === registry) return;
    const listing = JSON.stringify([enabledIn(registry, config), config.profiles]);
    if (last && last.listing !== listing) for (const onChange of watchers) onChange();
    hosting.announce(config, !last);
    last = { config, registry, listing };
  }

  async function release(callerId: string): Promise<void> {
    const own = owned.get(callerId);
    owned.delete(callerId);
    await Promise.all([own?.close(), hosting.loaded()?.release(callerId)]);
  }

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
    async list(caller) {
      const config = await admitList(caller);
      const profile = profileOf(config, caller);
      await (await hosting.gatewayFor(config))?.listBriefly(config, caller);
      return offered(config, profile);
    },
    async countTools(profile) {
      const { config } = await settings();
      return (await offered(config, profileOf(config, { profile }))).length;
    },
    async listOf(list, caller) {
      const config = await admitList(caller);
      return (await hosting.gatewayFor(config))?.list(config, caller, list) ?? [];
    },
    async instructions(caller) {
      const config = configOf(await configFile.read());
      return (await hosting.gatewayFor(config))?.instructions(config, caller) || undefined;
    },
    async startServer(key, caller) {
      const { config } = await settings();
      await (await hosting.load()).start(config, key, caller);
      return (await catalog.inspect(config)).servers[key];
    },
    listen: hosting.listen,
    checkStore: store.check,
    async status() {
      const settings = await configFile.read();
      const config = configOf(settings);
      const registry = await catalog.current(config);
      return {
        version: PRODUCT.version,
        pid: process.pid,
        tools: registry.listings(config).map((listing) => {
          const tool = registry.get(listing.name) as Tool;
          const { name, source, server } = tool;
          const rateLimit = limitOf(config, tool).limit ?? 'off';
          // A hosted server may leave out members that the editor and the CLI count on.
          const whole = server === undefined ? listing : { ...listing, ...listingOf(tool) };
          return { ...whole, enabled: isEnabled(config, name), rateLimit, source, server };
        }),
        ...(await catalog.inspect(config)),
        problems: settings.ok ? [] : settings.problems.map(formatProblem),
      };
    },
    watchTools(onChange) {
      if (watchers.size === 0) {
        last = undefined;
        void look();
        watching = setInterval(() => void look(), WATCH_MS).unref();
      }
      watchers.add(onChange);
      return () => {
        watchers.delete(onChange);
        if (watchers.size === 0) clearInterval(watching);
      };
    },
    release,
    async close() {
      await Promise.all([hosting.close(), resources.close(), ...[...owned.keys()].map(release)]);
      await Promise.all(running);
      network.close();
      await store.close();
    },
  };
}
