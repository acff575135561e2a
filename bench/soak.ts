import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Pool } from 'undici';
import { streamableClient } from './http-clients.ts';
import { type Ours, oursWith } from './ours.ts';
import { megabytesOf, openSession, type Session, startProcess } from './session.ts';
import { AUDIT_MEGABYTES, CACHE_MEGABYTES, soakMix, soakSettings } from './soak-mix.ts';
import { openStage, type Stage } from './stage.ts';
import { format, printRow } from './table.ts';

/* npm run bench:soak [-- CALLS]: half of the calls over stdio, and half through `toolgate serve`. */

interface Served {
  clients: Session['call'][];
  pid: number | undefined;
  close(this: void): Promise<unknown>;
}

interface Gauge {
  name: string;
  read(pid: number | undefined, home: string): number;
  limit: number;
  /** How far the second half's peak may lie above the first's, beside a tenth of that. */
  slack: number;
}

const CALLS = 1_000_000;
const IN_FLIGHT = 32;
const HTTP_CLIENTS = 4;
const SAMPLES = 10;
/** With fewer calls the stores are still filling, so only the limits are checked. */
const LEVEL_CALLS = 400_000;

const GAUGES: Gauge[] = [
  // Between collections it swings by some 60 MB.
  { name: 'RSS, MB', read: (pid) => megabytesOf(pid, 'VmRSS'), limit: 400, slack: 40 },
  {
    name: 'Descriptors',
    read: (pid) => readdirSync(`/proc/${pid}/fd`).length,
    limit: 200,
    slack: 10,
  },
  {
    name: 'Home, MB',
    read: (_pid, home) => Number.parseInt(execFileSync('du', ['-sm', home]).toString(), 10),
    // Results take 1 GB. Each store is pruned in steps, and passes its size by up to one.
    limit: 1024 + AUDIT_MEGABYTES + CACHE_MEGABYTES + 96,
    slack: 0,
  },
];

const WAYS: Record<string, (ours: Ours) => Promise<Served>> = {
  async stdio({ launch }) {
    const { call, pid, close } = await openSession(launch());
    return { clients: [call], pid, close };
  },
  async serve({ launch, command }) {
    const token = command(['token', 'create', 'soak']);
    const { child, close } = startProcess(launch('serve', '--port', '0'));
    const pool = new Pool(await addressIn(child.stderr));
    const connect = async () => (await streamableClient(pool, token)).call;
    const clients = await Promise.all(Array.from({ length: HTTP_CLIENTS }, connect));
    return { clients, pid: child.pid, close: () => pool.destroy().then(close) };
  },
};

async function addressIn(log: NodeJS.ReadableStream): Promise<string> {
  const lines = createInterface(log);
  for await (const line of lines) {
    const { url } = JSON.parse(line);
    if (!url) continue;
    lines.close();
    log.resume();
    return new URL(url).origin;
  }
  throw new Error('toolgate serve did not start');
}

/** Prints a table for each way in. Rejects if a call goes wrong, or a figure grows or is too high. */
export async function runSoak(stage: Stage, calls = CALLS): Promise<void> {
  const faults: string[] = [];
  for (const [way, serve] of Object.entries(WAYS)) {
    const heading = [
      `Calls, ${way}`,
      'Seconds',
      'Slowest call, ms',
      ...GAUGES.map(({ name }) => name),
    ];
    console.log();
    printRow(heading);
    printRow(heading.map(() => '---'));
    const samples = await soak(stage, serve, calls / 2);
    for (const [index, gauge] of GAUGES.entries()) {
      const figures = samples.map((sample) => sample[index] ?? Number.NaN);
      const fault = faultIn(gauge, figures, calls / 2 >= LEVEL_CALLS);
      if (fault) faults.push(`${way}: ${gauge.name} ${fault}.`);
    }
  }
  if (faults.length > 0) throw new Error(faults.join(' '));
}

async function soak(stage: Stage, serve: (ours: Ours) => Promise<Served>, calls: number) {
  const home = stage.makeHome(soakSettings(stage));
  const { clients, pid, close } = await serve(oursWith({ ...stage, makeHome: () => home }, {}));
  const mix = soakMix(stage);
  const started = performance.now();
  const samples: number[][] = [];
  let made = 0;
  try {
    while (samples.length < SAMPLES) {
      const until = (calls * (samples.length + 1)) / SAMPLES;
      let slowest = 0;
      const lanes = Array.from({ length: IN_FLIGHT }, async (_, lane) => {
        const call = clients[lane % clients.length] as Session['call'];
        while (made < until) {
          const sent = performance.now();
          await mix[made % mix.length]?.(call, made++);
          slowest = Math.max(slowest, performance.now() - sent);
        }
      });
      await Promise.all(lanes);
      const sample = GAUGES.map((gauge) => gauge.read(pid, home));
      samples.push(sample);
      printRow([made, (performance.now() - started) / 1000, slowest, ...sample].map(format));
    }
    return samples;
  } finally {
    await close();
  }
}

function faultIn({ limit, slack }: Gauge, figures: number[], mustLevel: boolean) {
  const early = Math.max(...figures.slice(0, SAMPLES / 2));
  const peak = Math.max(...figures);
  if (peak > limit) return `reached ${format(peak)}, over the limit of ${format(limit)}`;
  const grows = mustLevel && peak > 1.1 * early + slack;
  return grows ? `grew from ${format(early)} to ${format(peak)} in the second half` : undefined;
}

if (process.argv[1] === import.meta.filename) {
  const calls = Number(process.argv[2] ?? CALLS);
  if (!Number.isInteger(calls) || calls < 1) throw new Error('Give the number of calls.');
  const stage = await openStage();
  await runSoak(stage, calls).finally(() => stage.close());
}
