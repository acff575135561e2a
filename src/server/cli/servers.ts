import { existsSync, readFileSync } from 'node:fs';
import type { ServerSetting } from '../../config/servers.ts';
import { ANY_OBJECT } from '../../contract/any-object.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { type HostedStatus, START_SERVER_METHOD } from '../../contract/messages.ts';
import { formatCount } from '../../contract/text.ts';
import { profileOf } from '../../policy/profiles.ts';
import { suggestName } from '../../schema/nearest.ts';
import type { Home } from '../../store/home.ts';
import { serverLogPath } from '../../store/servers/logs.ts';
import { requestRestart } from '../../store/servers/restarts.ts';
import { listServerCopies, type ServerCopy } from '../../store/servers/states.ts';
import { fromText } from './call.ts';
import { withClient } from './client.ts';
import { configIn, inspect } from './inspect.ts';
import type { Launch } from './launch.ts';
import { plain, print, printTable } from './terminal.ts';

type Server = HostedStatus & { key: string; state: string };

/** A first start may have a package to download. */
const START_TIMEOUT_MS = 600_000;
const UNLISTED: HostedStatus = { listed: false, tools: [], sizes: {} };

export async function settingOf(home: Home, key: string): Promise<ServerSetting> {
  const { servers } = await configIn(home);
  const setting = Object.hasOwn(servers, key) && servers[key];
  if (setting) return setting;
  const keys = Object.keys(servers);
  const hint = keys.length > 0 ? suggestName(key, keys) : 'The servers setting is empty.';
  throw new Failure('INVALID_ARGUMENTS', `There is no server "${key}". ${hint}`);
}

/** Starts none of them. */
async function serversOf({ home, roots, profile }: Launch): Promise<Server[]> {
  const config = await configIn(home);
  const { hasServer, hasTool } = profileOf(config, { profile });
  const { servers } = await inspect(home, roots);
  const copies = listServerCopies(home);
  return Object.entries(config.servers).flatMap(([key, { disabled }]) => {
    const status = servers[key] ?? UNLISTED;
    const tools = status.tools.filter(({ name }) => hasTool({ name, server: key }));
    const state = disabled ? 'disabled' : stateOf(copies.filter((copy) => copy.key === key));
    return hasServer(key) || tools.length > 0 ? { key, state, ...status, tools } : [];
  });
}

function stateOf(copies: ServerCopy[]): string {
  const words = copies.map(({ state }) => {
    if (state.kind === 'failed') return `failed: ${state.reason}`;
    return state.kind === 'signInNeeded' ? 'needs sign-in' : state.kind;
  });
  return [...new Set(words)].join(', ') || 'stopped';
}

function summaryOf({ listed, tools }: HostedStatus): string {
  if (!listed) return 'tools not known yet';
  const count = (...standings: string[]) =>
    tools.filter(({ standing }) => standings.includes(standing)).length;
  const others = Object.entries({
    'held back': count('new', 'changed'),
    blocked: count('blocked'),
    'set aside': count('clash', 'unusable'),
  }).flatMap(([label, number]) => (number > 0 ? `${number} ${label}` : []));
  return [formatCount(count('accepted'), 'tool'), ...others].join(', ');
}

export async function listServers(launch: Launch, json: boolean): Promise<void> {
  const servers = await serversOf(launch);
  if (json) return print(JSON.stringify(servers, null, 2));
  if (servers.length === 0) return print(`No servers are set in ${launch.home.config}.`);
  for (const server of servers) {
    const { key, state, listed, problem, tools } = server;
    await print(plain(`${key} (${state}): ${summaryOf(server)}`));
    if (problem) await print(`  ${plain(problem)}`);
    else if (!listed && state === 'stopped') {
      await print(plain(`  "toolgate servers restart ${key}" starts it and reads them.`));
    }
    await printTable(tools.map(({ name, standing, reason }) => ['', name, standing, reason ?? '']));
  }
}

export async function showLog({ home }: Launch, key: string): Promise<void> {
  await settingOf(home, key);
  const path = serverLogPath(home, key);
  const files = [`${path}.old`, path].filter((file) => existsSync(file));
  const text = files.map((file) => readFileSync(file, 'utf8')).join('');
  const lines = text ? text.trimEnd().split('\n') : [`${key} has logged nothing.`];
  await print(lines.map(plain).join('\n'));
}

export async function restart(launch: Launch, key: string): Promise<void> {
  await settingOf(launch.home, key);
  requestRestart(launch.home, key);
  const reply = await withClient({ ...launch, profile: undefined }, (client) =>
    client.request({ method: START_SERVER_METHOD, params: { key } }, ANY_OBJECT, {
      timeout: START_TIMEOUT_MS,
    }),
  ).catch((error: unknown) => {
    throw fromText(messageOf(error));
  });
  const status = reply as HostedStatus;
  if (!status.listed) throw new Failure('FAILED', status.problem ?? `${key} did not start.`);
  await print(
    plain(`${key} starts: ${summaryOf(status)}. Each client's next call starts it anew.`),
  );
  if (status.problem) await print(plain(status.problem));
}

/** For `doctor`. A tool that waits for review is as it should be; one that is set aside is not. */
export async function checkServers(launch: Launch): Promise<string> {
  const servers = await serversOf(launch).catch(() => undefined);
  if (!servers) return 'not checked';
  const faults = servers.flatMap(({ key, state, problem, tools }) =>
    [
      problem,
      state.includes('failed') && state,
      ...tools.map(({ name, standing, reason }) =>
        ['clash', 'unusable'].includes(standing) ? `${name}: ${reason}` : undefined,
      ),
    ].flatMap((fault) => (fault ? `${key}: ${fault}` : [])),
  );
  if (faults.length > 0) throw new Error(faults.join(' '));
  return servers.map((one) => `${one.key} (${one.state}): ${summaryOf(one)}`).join('; ') || 'none';
}
