import { join } from 'node:path';
import type { Pool } from 'undici';
import { echoServer, UNREACHABLE } from '../cases.ts';
import { peerFile } from '../contenders.ts';
import { sseClient, streamableClient } from '../http-clients.ts';
import { oursWith } from '../ours.ts';
import { PORT, startService } from '../service.ts';
import { type Launch, openSession, type Session } from '../session.ts';
import type { Stage } from '../stage.ts';

/** The official servers, and one with 500 tools. */
export type Key = 'everything' | 'filesystem' | 'memory' | 'many';

/** Rejects unless the reply holds `expected`. */
export type Client = (key: Key, tool: string, input: object, expected: string) => Promise<unknown>;

/** Clients that have listed their tools, and the processes at the top of what serves them. */
export interface Running {
  clients: Client[];
  pids: (number | undefined)[];
  close(): Promise<unknown>;
}

export type Setup = (clients: number) => Promise<Running>;

const times = <T>(count: number, make: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, make));

const BARE_RELAY = join(import.meta.dirname, 'bare-relay.mjs');

export type Transport = 'stdio' | 'http';

/** The ways for clients to reach these servers. */
export function setups(
  keys: Key[],
  over: Transport,
  stage: Stage,
): Record<'direct' | 'bare' | 'ours' | 'hub', Setup> {
  function argsOf(key: Key): string[] {
    if (key === 'many') return echoServer(500).args;
    const script = peerFile(`@modelcontextprotocol/server-${key}/dist/index.js`);
    return key === 'filesystem' ? [script, stage.workspace] : [script];
  }
  const entries = (more: object) =>
    Object.fromEntries(
      keys.map((key) => [key, { command: process.execPath, args: argsOf(key), ...more }]),
    );

  // Pins, limits and the audit are all on.
  const ours = oursWith(stage, { servers: entries({ shared: true, rateLimit: UNREACHABLE }) });
  const { env } = ours.launch();
  for (const key of keys) ours.command(['servers', 'restart', key]);
  const token = ours.command(['token', 'create', 'bench']);
  const hubConfig = join(stage.makeHome({ mcpServers: entries({}) }), 'config.json');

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
    const { connected, pid, close } = await startService(launch, (pool) =>
      times(count, () => connect(pool)),
    );
    return { clients: connected, pids: [pid], close };
  }

  /** `joint` stands between a server's key and its tool's name. */
  function gateway(onStdio: Launch, onHttp: Launch, joint: string): Setup {
    const client = prefixing(joint);
    return async (count) => {
      if (over === 'http')
        return service(onHttp, count, (pool) => streamableClient(pool, token).then(client));
      const sessions = await times(count, () => openSession(onStdio));
      return { clients: sessions.map(client), ...owning(sessions) };
    };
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
    bare: gateway(
      { args: [BARE_RELAY, hubConfig], env },
      { args: [BARE_RELAY, hubConfig, PORT], env },
      ' ',
    ),
    ours: gateway(ours.launch(), ours.launch('serve', '--port', PORT), '_'),
    hub(count) {
      const args = [peerFile('mcp-hub/dist/cli.js'), '--port', PORT, '--config', hubConfig];
      return service({ args, env }, count, hubClient);
    },
  };
}
