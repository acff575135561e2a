import { homedir } from 'node:os';
import type { Client, Transport } from '@modelcontextprotocol/client';
import { withVariables } from '../config/server-variables.ts';
import type { ServerSetting } from '../config/servers.ts';
import { onAbort, unlessAborted } from '../contract/abort.ts';
import { Failure, messageOf } from '../contract/failure.ts';
import type { Message } from '../contract/peer.ts';
import type { Offer } from '../contract/upstream.ts';
import { isSecretName, redactLine } from '../policy/redact.ts';
import type { Settings } from '../store/config-file.ts';
import { resolveFolder } from '../store/process/locate.ts';
import { type Audience, openAudience } from './audience.ts';
import { type CallLane, openCallLane } from './call-lane.ts';
import { START_SECONDS, shakeHands } from './handshake.ts';
import type { Premises } from './host.ts';
import { launchOf, rootsFor } from './launch.ts';
import { type Mask, openMask } from './mask.ts';
import { namedSecret } from './named-secret.ts';
import { fetchLists, TOPICS, type Topic, takeListsAsTheyCome } from './offer.ts';
import { failureIn } from './remote/failures.ts';
import { type StdioTransport, startStdio } from './stdio-transport.ts';

/** One run of a server: a process, or a session with a remote one. */
export interface Connection {
  key: string;
  client: Client;
  /** What it offers now. A change makes a new object. */
  offer: Offer;
  audience: Audience;
  mask: Mask;
  pid?: number;
  /** Only a local server of the old era has one. */
  lane?: CallLane;
  /** The level that an old-era server was last told. */
  logLevel?: string;
  /** Aborts when it is over, with a Failure that says why. */
  ended: AbortSignal;
  refresh(topics: readonly Topic[]): Promise<void>;
  /** Puts an error from the SDK or the transport into words. */
  explain(error: unknown): Failure;
}

export interface Occasion {
  key: string;
  setting: ServerSetting;
  premises: Premises;
  era?: Offer['era'];
  log(this: void, line: string): void;
  onOffer(offer: Offer): void;
  onResourceUpdated(message: Message): void;
}

/** Time for a burst of list_changed notifications to pass, and a brake on a server that never stops. */
const RELIST_MS = 50;

/** `stop` works at any stage, and resolves when nothing of the server is left. */
export function connect(occasion: Occasion) {
  const { key, premises } = occasion;
  const controller = new AbortController();
  const { signal } = controller;
  const mask = openMask();
  const transports: Promise<Transport>[] = [];
  const stale = new Set<Topic>();
  let local: StdioTransport | undefined;
  let connection: Connection | undefined;
  let relisting: NodeJS.Timeout | undefined;
  let refreshed = Promise.resolve();

  function log(line: string): string {
    const safe = redactLine(mask.apply(line));
    occasion.log(safe);
    return safe;
  }

  function explain(error: unknown): Failure {
    if (signal.aborted) return signal.reason as Failure;
    const known = failureIn(error);
    if (known) return known;
    const what = local?.ending() ?? `failed: ${redactLine(mask.apply(messageOf(error)))}`;
    return new Failure('FAILED', `The server ${key} ${what.replace(/\.?$/, '.')}`);
  }

  async function stop(reason: Failure): Promise<void> {
    clearTimeout(relisting);
    controller.abort(reason);
    await Promise.allSettled(transports.map(async (opening) => (await opening).close()));
  }

  async function secret(name: string, settings: Settings): Promise<string> {
    const value = await premises.services.readSecret(namedSecret(key, name, settings), signal);
    mask.learn(value);
    return value;
  }

  async function open(setting: ServerSetting): Promise<Transport> {
    if (setting.url) {
      const { remoteTransport } = await import('./remote/transport.ts');
      return remoteTransport(key, setting, { ...premises, ...premises.services });
    }
    const settings = await premises.settings();
    const launch = await launchOf(key, setting, premises, (name) => secret(name, settings));
    signal.throwIfAborted();
    local = await startStdio(launch, log);
    log(`Started ${launch.program} as process ${local.pid}.`);
    return local;
  }

  function onNotification({ method, params }: Message, audience: Audience): void {
    const topic = TOPICS.find((name) => method === `notifications/${name}/list_changed`);
    if (topic) {
      stale.add(topic);
      return relistSoon();
    }
    // A subscription's id is the server's own, and would confuse the client.
    const { _meta, ...rest } = mask.apply(params ?? {});
    const message = { method, params: rest };
    if (method === 'notifications/resources/updated') occasion.onResourceUpdated(message);
    if (method === 'notifications/elicitation/complete') audience.notify(message);
    if (method !== 'notifications/message') return;
    const { level, data } = rest;
    log(`${String(level)}: ${typeof data === 'string' ? data : JSON.stringify(data)}`);
    audience.notify(message);
  }

  function relistSoon(): void {
    if (relisting || !connection || stale.size === 0) return;
    relisting = setTimeout(() => {
      void refresh(takeStale()).then(() => {
        relisting = undefined;
        relistSoon();
      });
    }, RELIST_MS);
  }

  function takeStale(): Topic[] {
    const topics = [...stale];
    stale.clear();
    return topics;
  }

  /** One at a time, so that an older list never replaces a newer. */
  function refresh(topics: readonly Topic[]): Promise<void> {
    return (refreshed = refreshed.then(async () => {
      if (!connection || signal.aborted) return;
      try {
        const lists = mask.apply(await fetchLists(connection.client, topics, log));
        occasion.onOffer((connection.offer = { ...connection.offer, ...lists }));
      } catch (error) {
        log(`Its lists could not be renewed. ${explain(error).message}`);
      }
    }));
  }

  async function start(): Promise<Connection> {
    const setting = resolved(occasion, mask);
    const audience = openAudience(rootsFor(setting, premises.roots), premises.tell);
    const client = await shakeHands({
      era: occasion.era,
      signal,
      open() {
        const opening = open(setting);
        transports.push(opening);
        return opening;
      },
      prepare(client) {
        takeListsAsTheyCome(client);
        client.onerror = (error) => void log(error.message);
        client.fallbackNotificationHandler = async (message) => onNotification(message, audience);
        client.fallbackRequestHandler = ({ method, params }, { mcpReq }) =>
          audience.answer({ method, params: mask.apply(params) }, mcpReq.signal);
      },
    });
    client.onclose = () => void stop(explain(new Error('it closed the connection')));

    const era = client.getProtocolEra();
    const capabilities = client.getServerCapabilities() ?? {};
    const changing = TOPICS.filter((topic) => capabilities[topic]?.listChanged);
    if (era === 'modern' && changing.length > 0) {
      const filter = Object.fromEntries(changing.map((topic) => [`${topic}ListChanged`, true]));
      await client.listen(filter).catch((error: unknown) => log(messageOf(error)));
    }
    const offer: Offer = mask.apply({
      era,
      capabilities,
      instructions: client.getInstructions(),
      tools: [],
      prompts: [],
      resources: [],
      resourceTemplates: [],
      ...(await fetchLists(client, TOPICS, log)),
      // Some add tools once they know their client, and the first list is the one that is pinned.
      ...(await fetchLists(client, takeStale(), log)),
    });
    signal.throwIfAborted();
    connection = {
      key,
      client,
      offer,
      audience,
      mask,
      pid: local?.pid,
      lane: local && era === 'legacy' ? openCallLane(local) : undefined,
      ended: signal,
      refresh,
      explain,
    };
    relistSoon();
    return connection;
  }

  const tooSlow = new Failure(
    'TIMEOUT',
    `The server ${key} did not start within ${START_SECONDS} s.`,
  );
  const timer = setTimeout(() => void stop(tooSlow), START_SECONDS * 1000);
  onAbort(signal, () => clearTimeout(timer));
  const ready = unlessAborted(start(), signal)
    .catch((error: unknown) => {
      const failure = explain(error);
      void stop(failure);
      throw failure;
    })
    .finally(() => clearTimeout(timer));
  return { ready, stop };
}

/** The entry with its variables filled in. Keys that come from the environment are masked too. */
function resolved({ key, setting, premises }: Occasion, mask: Mask): ServerSetting {
  if (Boolean(setting.command?.trim()) === Boolean(setting.url)) {
    throw new Failure('CONFIG', `servers.${key} must have either a command or a url.`);
  }
  const { env } = premises.services;
  const workspaceFolder = premises.roots[0] && resolveFolder('.', premises.roots[0]);
  const filled = withVariables(key, setting, { env, workspaceFolder, userHome: homedir() });
  const inherited = (setting.inheritEnv ?? []).map((name) => [name, env[name] ?? ''] as const);
  const given = [...filled.taken, ...inherited, ...Object.entries(filled.setting.env ?? {})];
  for (const [name, value] of given)
    if (isSecretName(name) && looksLikeKey(value)) mask.learn(value);
  return filled.setting;
}

/** Not a word, a number or a path, which results may well hold for other reasons. */
const looksLikeKey = (value: string) =>
  /^(?![/~]|[a-z]:\\)(?=.*\d)(?=.*[a-z])\S{12,}$/i.test(value);
