import { hash } from 'node:crypto';
import type { Config } from '../config/schema.ts';
import type { Signal } from '../contract/abort.ts';
import type { Caller } from '../contract/caller.ts';
import { Failure } from '../contract/failure.ts';
import type { HostedStatus } from '../contract/messages.ts';
import { type ListName, RELAYED_LISTS } from '../contract/peer.ts';
import type { Offered } from '../contract/upstream.ts';
import { profileOf } from '../policy/profiles.ts';
import { mayBeOf, prefixOf } from '../policy/server-names.ts';
import { suggestName } from '../schema/nearest.ts';
import { settledWithin } from '../store/process/tree.ts';
import { invalid } from '../tools/tool.ts';
import { BRIEFLY_MS, openFleet } from '../upstream/fleet.ts';
import type { Premises } from '../upstream/host.ts';
import { instructionsOf } from '../upstream/instructions.ts';
import { collect } from '../upstream/library.ts';
import { type Reading, toolFor } from '../upstream/requests.ts';
import type { HostedServer } from '../upstream/server.ts';
import { withoutSlips } from '../upstream/slips.ts';
import { type HostedTools, hostedTools } from '../upstream/tools/adapt.ts';
import { PAUSED } from './parts.ts';
import { createRegistry, listingOf } from './registry.ts';

export type Gateway = ReturnType<typeof openGateway>;

const MAX_CLASHES = 3;

/** The hosted servers as the engine needs them: by profile, and started only when not paused. */
export function openGateway(premises: Premises, onChange: () => void) {
  const fleet = openFleet(premises, onChange);

  const hasProfile = (config: Config, caller?: Caller) =>
    caller?.profile === undefined || Object.hasOwn(config.profiles, caller.profile);

  /** The servers whose prompts and resources a caller may read. */
  function visibleTo(config: Config, caller: Caller): HostedServer[] {
    if (!hasProfile(config, caller)) return [];
    const { hasServer } = profileOf(config, caller);
    return fleet.servers().filter(({ key }) => hasServer(key));
  }

  /** The servers that may be started to find a caller's tools. */
  function startableFor(config: Config, caller?: Caller): HostedServer[] {
    if (config.paused || !hasProfile(config, caller)) return [];
    const { hasTool } = profileOf(config, caller);
    const named = config.profiles[caller?.profile ?? '']?.tools ?? [];
    return fleet
      .servers()
      .filter(
        ({ key, setting }) =>
          hasTool({ name: prefixOf(key, setting), server: key }) ||
          named.some((name) => mayBeOf(key, setting, name)),
      );
  }

  function listed(config: Config, caller: Caller, list: ListName): Offered[] {
    const { entries } = collect(visibleTo(config, caller), list, caller);
    return [...entries].map(([name, { item }]) => (list === 'prompts' ? { ...item, name } : item));
  }

  function clashesOf(server: HostedServer): string[] {
    return Object.values(RELAYED_LISTS)
      .flatMap((list) => collect(fleet.servers(), list).hidden)
      .filter((entry) => entry.server === server)
      .slice(0, MAX_CLASHES)
      .map(({ id, by }) => `Its ${id} is hidden, since the server ${by} has the same.`);
  }

  return {
    follow: fleet.follow,
    release: fleet.release,
    close: fleet.close,
    tools: (taken: string[], config: Config) =>
      withoutSlips(hostedTools(fleet.hosts(), taken, premises.home), taken, config),

    instructions(config: Config, caller: Caller): string {
      fleet.follow(config);
      return instructionsOf(visibleTo(config, caller), premises.home);
    },

    listBriefly(config: Config, caller?: Caller) {
      fleet.follow(config);
      return fleet.listBriefly(startableFor(config, caller));
    },

    /** Waits for the unlisted servers that may have one of these tools, or any if none is named. */
    seek(
      config: Config,
      { caller, signal }: { caller: Caller; signal: Signal },
      names: readonly string[] | undefined,
      isFound: () => Promise<boolean>,
    ) {
      const suspects = startableFor(config, caller).filter(
        ({ key, setting }) => names?.some((name) => mayBeOf(key, setting, name)) ?? true,
      );
      return fleet.listUntil(suspects, isFound, signal);
    },

    /** Why a name that may be a hosted tool's is not in the registry. */
    absence(name: string, { report }: HostedTools, config: Config): Failure | undefined {
      const held = Object.values(report)
        .flat()
        .find((tool) => tool.name === name);
      if (held) {
        const code = /^(clash|unusable)$/.test(held.standing) ? 'CONFIG' : 'DENIED';
        return new Failure(code, `${name} is held back. ${held.reason}`);
      }
      const server = fleet
        .servers()
        .find(({ key, setting, offer }) => !offer && mayBeOf(key, setting, name));
      if (!server) return undefined;
      if (config.paused) return new Failure('DENIED', PAUSED);
      const starting = `The server ${server.key} is still starting, so the call was not sent. Try again.`;
      return server.failure() ?? new Failure('TIMEOUT', starting);
    },

    async list(config: Config, caller: Caller, list: ListName): Promise<Offered[]> {
      fleet.follow(config);
      const servers = config.paused ? [] : visibleTo(config, caller);
      // A running server that does not announce its changes is asked again.
      const topic = list === 'prompts' ? list : 'resources';
      const renewals = servers.flatMap((server) => {
        const connection = server.connectionOf(caller);
        const capability = connection?.client.getServerCapabilities()?.[topic];
        return connection && capability && !capability.listChanged
          ? connection.refresh([topic])
          : [];
      });
      await Promise.all([
        fleet.listBriefly(servers),
        settledWithin(BRIEFLY_MS, Promise.all(renewals)),
      ]);
      return listed(config, caller, list);
    },

    digests(config: Config, caller: Caller): Record<string, string> {
      const digest = (...lists: ListName[]) => {
        const items = lists.flatMap((list) => listed(config, caller, list));
        return items.length > 0 ? hash('sha256', JSON.stringify(items)) : '';
      };
      return { prompts: digest('prompts'), resources: digest('resources', 'resourceTemplates') };
    },

    /** A registry with the one tool that stands for a request. */
    async registryFor(config: Config, reading: Reading, call: { caller: Caller; signal: Signal }) {
      fleet.follow(config);
      const { caller, signal } = call;
      const visible = () => visibleTo(config, caller);
      const how = { caller, signal, mayStart: !config.paused };
      return createRegistry([await toolFor(fleet, visible, reading, how)]);
    },

    /** Its failure is left for the status to tell. */
    async start(config: Config, key: string, caller: Caller): Promise<void> {
      fleet.follow(config);
      if (config.paused)
        throw new Failure('DENIED', 'All tools are paused, so no server is started.');
      const servers = startableFor(config, caller);
      const server = servers.find((candidate) => candidate.key === key);
      if (!server) {
        const hint = suggestName(
          key,
          servers.map((known) => known.key),
        );
        throw invalid(`No server "${key.slice(0, 80)}" is enabled. ${hint}`);
      }
      const copy = server.anyCopy();
      await (copy.connection()?.refresh(['tools']) ?? copy.start().catch(() => {}));
    },

    status({ tools, report, strays }: HostedTools, config: Config): Record<string, HostedStatus> {
      const statuses = fleet.servers().map((server) => {
        const { key, offer } = server;
        const sizes = tools
          .filter((tool) => tool.server === key)
          .map(
            (tool) =>
              [tool.name, JSON.stringify(tool.listAs?.(listingOf(tool), config)).length] as const,
          );
        const own = <T>(all: Record<string, T[]>) => (offer && all[key]) || [];
        const problems = [server.failure()?.message ?? [], own(strays), clashesOf(server)].flat();
        const status: HostedStatus = {
          listed: offer !== undefined,
          tools: own(report),
          sizes: Object.fromEntries(sizes),
          problem: problems.join(' ') || undefined,
        };
        return [key, status] as const;
      });
      return Object.fromEntries(statuses);
    },
  };
}
