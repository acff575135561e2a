import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OURS } from '../contenders.ts';
import { latency, median, throughput } from '../measure.ts';
import type { Row } from '../rows.ts';
import { megabytesOf } from '../session.ts';
import { format, judge, printHeading, printRow } from '../table.ts';
import { type Client, type Key, type Running, setups } from './setups.ts';

interface GatewayRow extends Pick<Row, 'title' | 'rounds' | 'higherIsBetter' | 'target'> {
  over: 'stdio' | 'http';
  servers: Key[];
  clients: number;
  /** The figure with no gateway is taken off the gateways'. */
  isAdded?: boolean;
  measure(running: Running): Promise<number>;
}

/** For start-up work to end before memory is read. */
const SETTLE_MS = 1000;

const echo = (client?: Client) => () =>
  (client as Client)('everything', 'echo', { message: 'needle' }, 'needle');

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

const ONE = { servers: ['everything'] as Key[], clients: 1, rounds: 5, target: { times: 2 } };
const THREE = { servers: ['everything', 'filesystem', 'memory'] as Key[], clients: 3, rounds: 3 };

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
    target: { times: 2 },
    measure: memory,
  },
  {
    ...THREE,
    title: 'gateway over http, 3 clients and 3 servers, in use, RSS MB',
    over: 'http',
    target: { times: 1 },
    measure: memoryInUse,
  },
];

export async function runGatewayRows(filter: string, workspace: string): Promise<void> {
  const wanted = ROWS.filter(({ title }) => title.includes(filter));
  if (wanted.length > 0) printHeading(['no gateway', OURS, 'mcp-hub']);
  for (const row of wanted) {
    const [direct = 0, ...gateways] = await compare(row, workspace);
    const [ours = 0, hub = 0] = gateways.map((figure) => figure - (row.isAdded ? direct : 0));
    const figures = new Map(Object.entries({ [OURS]: ours, hub }));
    printRow([
      row.title,
      ...[row.isAdded ? 0 : direct, ours, hub].map(format),
      ...judge(row, figures),
    ]);
  }
}

/** The medians with no gateway, with ours and with mcp-hub, over interleaved rounds. */
async function compare(row: GatewayRow, workspace: string): Promise<number[]> {
  const home = mkdtempSync(join(tmpdir(), 'toolgate-bench-'));
  try {
    const all = setups(row.servers, home, workspace);
    const contenders = [all.direct, all[row.over], all.hub].map((start) => ({
      start,
      samples: [] as number[],
    }));
    for (let round = 0; round < row.rounds; round++) {
      for (const { start, samples } of contenders) {
        const running = await start(row.clients);
        samples.push(await row.measure(running).finally(() => running.close()));
      }
    }
    return contenders.map(({ samples }) => median(samples));
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
