import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { peerFile, SERVER } from '../contenders.ts';
import { type Launch, openSession, type Session, startProcess } from '../session.ts';
import { sseClient, streamableClient } from './http-clients.ts';

export type Key = 'everything' | 'filesystem' | 'memory';

/** Rejects unless the reply holds `expected`. */
export type Client = (key: Key, tool: string, input: object, expected: string) => Promise<unknown>;

/** Clients that have listed their tools, and the processes at the top of what serves them. */
export interface Running {
  clients: Client[];
  pids: (number | undefined)[];
  close(): Promise<unknown>;
}

export type Setup = (clients: number) => Promise<Running>;

/** The benchmark has a network of its own, so no other program has this port. */
const PORT = 37_373;
const START_ATTEMPTS = 600;

const times = <T>(count: number, make: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, make));

/** The ways for clients to reach these servers. */
export function setups(
  keys: Key[],
  home: string,
  workspace: string,
): Record<'direct' | 'stdio' | 'http' | 'hub', Setup> {
  const env = { HOME: home };
  const argsOf = (key: Key) => [
    peerFile(`@modelcontextprotocol/server-${key}/dist/index.js`),
    ...(key === 'filesystem' ? [workspace] : []),
  ];
  const entries = (more: object) =>
    Object.fromEntries(
      keys.map((key) => [key, { command: process.execPath, args: argsOf(key), ...more }]),
    );

  // Pins, limits and the audit are all on. The limit is raised so that it never refuses.
  const servers = entries({ shared: true, rateLimit: '1000000/s' });
  writeFileSync(join(home, 'config.json'), JSON.stringify({ servers }));
  const hubConfig = join(home, 'hub.json');
  writeFileSync(hubConfig, JSON.stringify({ mcpServers: entries({}) }));

  const ours = (...args: string[]): Launch => ({ args: [SERVER, '--home', home, ...args], env });
  const command = (...args: string[]) =>
    execFileSync(process.execPath, ours(...args).args, { env, encoding: 'utf8', stdio: 'pipe' });
  for (const key of keys) command('servers', 'restart', key);
  const token = command('token', 'create', 'bench').trim();

  const prefixing =
    (joint: string) =>
    ({ call }: Pick<Session, 'call'>): Client =>
    (key, tool, input, expected) =>
      call({ name: key + joint + tool, arguments: { ...input } }, expected);
  const owning = (sessions: Session[]) => ({
    pids: sessions.map(({ pid }) => pid),
    close: () => Promise.all(sessions.map(({ close }) => close())),
  });

  async function service(launch: Launch, count: number, connect: (pool: Pool) => Promise<Client>) {
    const { child, close } = startProcess(launch);
    child.stdout.resume();
    const pool = new Pool(`http://127.0.0.1:${PORT}`);
    const stop = () => pool.destroy().then(close);
    async function whenUp(): Promise<Client> {
      for (let attempt = 1; ; attempt++) {
        try {
          return await connect(pool);
        } catch (error) {
          if (attempt === START_ATTEMPTS || child.exitCode !== null) throw error;
          await sleep(50);
        }
      }
    }
    const clients = await times(count, whenUp).catch(async (error: unknown) => {
      await stop();
      throw error;
    });
    return { clients, pids: [child.pid], close: stop };
  }

  /** mcp-hub listens before its servers are connected. */
  async function hubClient(pool: Pool): Promise<Client> {
    const { body } = await pool.request({ path: '/api/health', method: 'GET' });
    const { state } = (await body.json()) as { state: string };
    if (state !== 'ready') throw new Error(`mcp-hub is ${state}`);
    return prefixing('__')(await sseClient(pool));
  }

  return {
    async direct(count) {
      const open = (key: Key) => openSession({ args: argsOf(key), env });
      const groups = await times(count, () => Promise.all(keys.map(open)));
      const clients = groups.map(
        (group): Client =>
          (key, name, input, expected) =>
            (group[keys.indexOf(key)] as Session).call({ name, arguments: { ...input } }, expected),
      );
      return { clients, ...owning(groups.flat()) };
    },
    async stdio(count) {
      const sessions = await times(count, () => openSession(ours()));
      return { clients: sessions.map(prefixing('_')), ...owning(sessions) };
    },
    http: (count) =>
      service(ours('serve', '--port', String(PORT)), count, (pool) =>
        streamableClient(pool, token).then(prefixing('_')),
      ),
    hub(count) {
      const args = [peerFile('mcp-hub/dist/cli.js'), '--port', String(PORT), '--config', hubConfig];
      return service({ args, env }, count, hubClient);
    },
  };
}
