import type { Config } from '../config/schema.ts';
import { type Signal, unlessAborted } from '../contract/abort.ts';
import { Failure } from '../contract/failure.ts';
import { settledWithin } from '../store/process/tree.ts';
import { offersIn } from '../store/servers/offers.ts';
import { stateReporter } from '../store/servers/states.ts';
import { stampOf } from '../store/stamp.ts';
import type { Hosted, Premises } from './host.ts';
import { rememberLinks } from './library.ts';
import { type HostedServer, openServer } from './server.ts';

export type Fleet = ReturnType<typeof openFleet>;

/** How long a list waits for a server that has never been listed. */
export const BRIEFLY_MS = 2000;

/** Every hosted server of this process. `onChange` tells of a new offer from one of them. */
export function openFleet(premises: Premises, onChange: () => void) {
  const { home } = premises;
  const offers = offersIn(home);
  const onState = stateReporter(home);
  const leaving = new Set<Promise<void>>();
  const seen = new WeakSet<Config>();
  let servers = new Map<string, HostedServer>();
  let followed: { config: Config; stamp: string } | undefined;
  let version = 0;
  let isClosed = false;

  function onOffer(): void {
    version++;
    onChange();
  }

  function retire(server: HostedServer, why: string): void {
    const closing = server.close(why).then(() => void leaving.delete(closing));
    leaving.add(closing);
  }

  /** A call that waited for approval may find its server gone from the settings. */
  function current(key: string): HostedServer {
    const server = servers.get(key);
    if (server) return server;
    throw new Failure('FAILED', `The server ${key} is no longer hosted, so the call was not sent.`);
  }

  /** Starts it unless it is backing off. Never rejects: the server keeps its failure. */
  async function discover(server: HostedServer): Promise<void> {
    const copy = server.anyCopy();
    if (!copy.isBackingOff()) await copy.start().catch(() => {});
  }

  async function discoverBriefly(server: HostedServer): Promise<void> {
    const { key, setting } = server;
    let isOver = false;
    const discovery = discover(server).then(() => (isOver = true));
    if (offers.isSlow(key, setting)) return;
    await settledWithin(BRIEFLY_MS, discovery);
    if (!isOver) offers.markSlow(key, setting);
  }

  const unlisted = (among: HostedServer[]) => among.filter(({ offer }) => !offer);

  return {
    current,
    servers: () => [...servers.values()],

    /** Brings the servers into line with the settings and the home. Gives a number that changes with either. */
    follow(this: void, given: Config): number {
      // A call that has waited still holds older settings, which must not turn the servers back.
      const config = seen.has(given) && followed ? followed.config : given;
      seen.add(given);
      const stamp = stampOf(home.catalog) + stampOf(home.serverRestarts) + stampOf(home.pins);
      if (isClosed || (followed?.config === config && followed.stamp === stamp)) return version;
      followed = { config, stamp };

      const before = servers;
      servers = new Map();
      for (const [key, setting] of Object.entries(config.servers)) {
        if (setting.disabled) continue;
        const known = before.get(key);
        known?.follow(setting);
        servers.set(key, known ?? openServer(key, setting, premises, { onState, onOffer }));
      }
      for (const [key, server] of before)
        if (!servers.has(key)) retire(server, 'it is no longer hosted');
      return ++version;
    },

    /** Those that have been listed. */
    hosts: (): Hosted[] =>
      [...servers.values()].flatMap(({ key, setting, offer }) => {
        const callTool: Hosted['callTool'] = async (call, context) => {
          const server = current(key);
          const request = {
            method: 'tools/call',
            params: { name: call.name, arguments: call.arguments },
          };
          const result = await server.copyFor(context.caller).request(request, context, call.vet);
          rememberLinks(server, result);
          return result;
        };
        return offer ? { key, setting, offer, callTool } : [];
      }),

    /** Starts those that have never been listed, and waits a little for any not known to be slow. */
    async listBriefly(among: HostedServer[]): Promise<void> {
      await Promise.all(unlisted(among).map(discoverBriefly));
    },

    /** The same, but waits until `isFound`, or for as long as a call to each may take. */
    async listUntil(among: HostedServer[], isFound: () => Promise<boolean>, signal: Signal) {
      const searches = unlisted(among).map(async (server) => {
        const seconds = server.setting.timeout ?? followed?.config.timeout ?? 0;
        await settledWithin(seconds * 1000, discover(server));
        if (!(await isFound())) throw new Error('Not there.');
      });
      await unlessAborted(Promise.any(searches), signal).catch(() => {});
    },

    async release(this: void, callerId: string): Promise<void> {
      await Promise.all([...servers.values()].map((server) => server.release(callerId)));
    },

    async close(this: void): Promise<void> {
      isClosed = true;
      for (const server of servers.values()) retire(server, 'Toolgate is exiting');
      servers.clear();
      await Promise.all(leaving);
    },
  };
}
