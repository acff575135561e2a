import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { interleave, latency, throughput } from '../measure.ts';
import { OURS } from '../ours.ts';
import { MARKER } from '../records.ts';
import { megabytesOf } from '../session.ts';
import type { Stage } from '../stage.ts';
import { format, JUDGEMENT, judge, printHeading, printRow, type Row } from '../table.ts';
import { type Client, type Key, type Running, setups, type Transport } from './setups.ts';

/* In front of other servers, beside mcp-hub. */

interface GatewayRow extends Row {
  over: Transport;
  servers: Key[];
  clients: number;
  /** The figure with no gateway is taken off the gateways'. */
  isAdded?: boolean;
  measure(running: Running, startMs: number): Promise<number>;
}

/** For start-up work to end before memory is read. */
const SETTLE_MS = 1000;

const echo =
  (client?: Client, key: Key = 'everything', tool = 'echo') =>
  () =>
    (client as Client)(key, tool, { message: MARKER }, MARKER);

function megabytesOfTree(pid: number | undefined): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return [...children].reduce(
    (sum, id) => sum + megabytesOfTree(Number(id)),
    megabytesOf(pid, 'VmRSS'),
  );
}

async function memory({ pids }: Running): Promise<number> {
  await sleep(SETTLE_MS);
  return pids.reduce<number>((sum, pid) => sum + megabytesOfTree(pid), 0);
}

async function memoryInUse(running: Running): Promise<number> {
  for (const client of running.clients) {
    await echo(client)();
    await client('filesystem', 'list_allowed_directories', {}, 'toolgate-bench');
    await client('memory', 'read_graph', {}, 'entities');
  }
  return memory(running);
}

const ONE = { servers: ['everything'] as Key[], clients: 1, rounds: 5, targets: [{ times: 2 }] };
const THREE = { servers: ['everything', 'filesystem', 'memory'] as Key[], clients: 3, rounds: 3 };
const MANY = { ...ONE, servers: ['many'] as Key[], rounds: 3, over: 'stdio' as const };

const ROWS: GatewayRow[] = [
  ...(['stdio', 'http'] as const).flatMap((over): GatewayRow[] => [
    {
      ...ONE,
      title: `gateway over ${over}, echo, added p50 ms`,
      over,
      isAdded: true,
      measure: ({ clients }) => latency(1000, echo(clients[0])),
    },
    {
      ...ONE,
      title: `gateway over ${over}, echo, 32 in flight, calls/s`,
      over,
      higherIsBetter: true,
      measure: ({ clients }) => throughput(4000, echo(clients[0])),
    },
  ]),
  {
    ...THREE,
    title: 'gateway over stdio, 3 clients and 3 servers, idle, RSS MB',
    over: 'stdio',
    targets: [{ times: 2 }],
    measure: memory,
  },
  {
    ...THREE,
    title: 'gateway over http, 3 clients and 3 servers, in use, RSS MB',
    over: 'http',
    targets: [{ times: 1 }],
    measure: memoryInUse,
  },
  {
    ...MANY,
    title: 'gateway over stdio, 500 tools, spawn to tools/list, ms',
    measure: async (_running, startMs) => startMs,
  },
  {
    ...MANY,
    title: 'gateway over stdio, 500 tools, echo, added p50 ms',
    isAdded: true,
    measure: ({ clients }) => latency(1000, echo(clients[0], 'many', 'echo_499')),
  },
];

export async function runGatewayTable(stage: Stage, filter: string): Promise<void> {
  const wanted = ROWS.filter(({ title }) => title.includes(filter));
  if (wanted.length > 0) printHeading(['no gateway', 'bare relay', OURS, 'mcp-hub', ...JUDGEMENT]);
  for (const row of wanted) {
    const [direct = 0, ...gateways] = await compare(row, stage);
    const [bare = 0, ours = 0, hub = 0] = gateways.map(
      (figure) => figure - (row.isAdded ? direct : 0),
    );
    const figures = new Map(Object.entries({ [OURS]: ours, hub }));
    printRow([
      row.title,
      ...[row.isAdded ? 0 : direct, bare, ours, hub].map(format),
      ...judge(row, figures),
    ]);
  }
}

/** The medians with no gateway, the bare relay, ours and mcp-hub, over interleaved rounds. */
function compare(row: GatewayRow, stage: Stage): Promise<number[]> {
  const all = setups(row.servers, row.over, stage);
  const trials = [all.direct, all.bare, all.ours, all.hub].map((start) => async () => {
    const started = performance.now();
    const running = await start(row.clients);
    return row.measure(running, performance.now() - started).finally(() => running.close());
  });
  return interleave(row.rounds, trials);
}
