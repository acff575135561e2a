import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { contenders, installPeers } from './contenders.ts';
import { runGatewayRows } from './gateway/rows.ts';
import { compare } from './measure.ts';
import { rows } from './rows.ts';
import { openStage } from './stage.ts';
import { format, judge, printHeading, printRow } from './table.ts';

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
  const stage = await openStage();
  const all = contenders(stage);
  const wanted = rows(stage.port).filter(({ title }) => title.includes(filter));

  console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}`);
  if (wanted.length > 0) printHeading(all.map(({ name }) => name));
  try {
    for (const row of wanted) {
      const figures = await compare(all, row.rounds, row.measureFor);
      printRow([
        row.title,
        ...all.map(({ name }) => format(figures.get(name))),
        ...judge(row, figures),
      ]);
    }
    await runGatewayRows(filter, stage.workspace);
  } finally {
    stage.close();
  }
}
