import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { contenders, installPeers, OURS } from './contenders.ts';
import { compare } from './measure.ts';
import { type Row, rows } from './rows.ts';
import { makeWorkspace } from './workspace.ts';

/* npm run bench [-- TEXT]: every row, or those whose title has TEXT in it. */

const UNSHARE = [
  '--map-root-user',
  '--net',
  'sh',
  '-c',
  'ip link set lo up && exec "$@"',
  'offline',
];

if (process.env.BENCH_OFFLINE) {
  await run(process.argv[2] ?? '');
} else {
  installPeers();
  // The peers are other people's code, so they run with loopback as their only network.
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, BENCH_OFFLINE: '1' };
  const { status, error } = spawnSync('unshare', [...UNSHARE, ...self], { env, stdio: 'inherit' });
  if (error) console.error('The benchmark needs Linux, with unshare and ip.');
  process.exitCode = status ?? 1;
}

async function run(filter: string): Promise<void> {
  const origin = spawn(process.execPath, [
    ...process.execArgv,
    join(import.meta.dirname, 'origin.ts'),
  ]);
  const port = Number((await once(origin.stdout, 'data'))[0]);
  const home = mkdtempSync(join(tmpdir(), 'toolgate-bench-'));
  const workspace = makeWorkspace();
  const all = contenders(`http://127.0.0.1:${port}`, home, workspace);
  const print = (cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

  console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
  const heading = ['Measure', ...all.map(({ name }) => name), 'Ratio', 'Target'];
  print(heading);
  print(heading.map(() => '---'));
  try {
    for (const row of rows(port).filter(({ title }) => title.includes(filter))) {
      const figures = await compare(all, row.rounds, row.measureFor);
      print([
        row.title,
        ...all.map(({ name }) => format(figures.get(name))),
        ...judge(row, figures),
      ]);
    }
  } finally {
    origin.kill();
    for (const folder of [home, workspace]) rmSync(folder, { recursive: true, force: true });
  }
}

function format(figure: number | undefined): string {
  return (
    figure?.toLocaleString(
      'en-US',
      figure < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
    ) ?? ''
  );
}

/** How many times better than the best peer we are, and whether that meets the target. */
function judge({ target, higherIsBetter }: Row, figures: Map<string, number>): [string, string] {
  const ours = figures.get(OURS) ?? Number.NaN;
  const verdict = (aim: string, met: boolean) => `${aim}: ${met ? 'met' : 'missed'}`;
  if (target && 'under' in target)
    return ['', verdict(`under ${format(target.under)}`, ours < target.under)];

  const ratios = [...figures]
    .filter(([name]) => name !== OURS)
    .map(([, theirs]) => (higherIsBetter ? ours / theirs : theirs / ours));
  if (ratios.length === 0) return ['', ''];
  const ratio = Math.min(...ratios);
  return [`${ratio.toFixed(2)}x`, target ? verdict(`${target.times}x`, ratio >= target.times) : ''];
}
