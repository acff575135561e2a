import { PRODUCT } from '../../contract/product.ts';
import { createEngine } from '../../engine/engine.ts';
import { usable } from '../../engine/parts.ts';
import { profileOf } from '../../policy/profiles.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { presenceIn } from '../../store/live.ts';
import { openTokens } from '../../store/tokens.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';
import { processLog } from '../json-log.ts';
import { storeFor } from '../store-for.ts';
import { openTelemetry } from '../telemetry/telemetry.ts';
import { accessFor } from './access.ts';
import { listen } from './listener.ts';
import { waitForSettings } from './standby.ts';

export interface ServeOptions {
  home: Home;
  roots: string[];
  profile?: string;
  host: string;
  port: number;
  auth: boolean;
  /** Broken settings at the start are waited out, where they would otherwise end the process. */
  waitForSettings?: boolean;
}

/** Under the 30 s that Kubernetes gives a process before it kills it. */
const DRAIN_MS = 25_000;

/** Serves any number of clients, until a signal says to stop. */
export async function serveOverHttp(options: ServeOptions): Promise<void> {
  const { home, roots } = options;
  const { log, logError } = processLog();
  const tokens = openTokens(home);
  async function readSettings() {
    // Throws if they cannot be read.
    tokens.valid();
    const settings = usable(home, await openConfigFile(home).read());
    // Refuses a profile that the settings do not have.
    profileOf(settings.config, options);
    return settings;
  }
  const settings = await (options.waitForSettings
    ? waitForSettings(readSettings, options, log)
    : readSettings());
  const limits = settings.config.serve;
  const access = accessFor(options, limits);
  const { exposed, needsToken } = access;
  const hasTokens = tokens.valid().size > 0;

  const { env, pid } = process;
  const telemetry = await openTelemetry(env, log);
  const { observe, metrics } = telemetry;
  const store = await storeFor(home, settings, log);
  const engine = createEngine({
    home,
    store,
    roots,
    exposed,
    tools: BUILT_IN_TOOLS,
    log,
    env,
    observe,
  });
  const listener = await listen({
    ...options,
    access,
    limits,
    engine,
    tokens,
    monitoring: { metrics, log },
    onError: logError,
  });
  const presence = presenceIn(home);
  presence.announce({ kind: 'server', client: 'toolgate serve', since: Date.now() });

  const patience = new AbortController();
  let isStopping = false;
  async function stop(): Promise<void> {
    // A second signal means now.
    if (isStopping) return patience.abort();
    isStopping = true;
    log('info', 'stopping');
    setTimeout(() => patience.abort(), DRAIN_MS);
    await listener.drain(patience.signal);
    presence.withdraw();
    await engine.close();
    await telemetry.close();
    process.exit();
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void stop());

  const { url } = listener;
  log('info', `listening on ${url}`, { url, version: PRODUCT.version, pid, home: home.root });
  if (exposed) log('warn', 'Other machines can reach this service, which has no TLS of its own.');
  if (!needsToken) log('warn', 'Any user or program on this machine can call with no token.');
  else if (!hasTokens) {
    const command = `toolgate token create NAME --home '${home.root}'`;
    log('warn', `Clients need a token, and there is none yet. With no restart, run: ${command}`);
  }
}
