import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { installPeers } from './contenders.ts';
import { runAuditTable } from './editor/audit-table.ts';
import { runEditorTable } from './editor/table.ts';
import { runGatewayTable } from './gateway/table.ts';
import { runPeerTable } from './peer-table.ts';
import { runScaleTable } from './scale-table.ts';
import { runSoak } from './soak.ts';
import { openStage } from './stage.ts';
import { runToolTable } from './tool-table.ts';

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
  console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}`);
  const stage = await openStage();
  try {
    for (const runTable of [
      runPeerTable,
      runGatewayTable,
      runToolTable,
      runScaleTable,
      runAuditTable,
    ]) {
      await runTable(stage, filter);
    }
    if (process.env.CODE_SERVER_PREFIX) await runEditorTable(stage, filter);
    else console.log("\nThe editor's rows need CODE_SERVER_PREFIX: see CONTRIBUTING.md.");
    if ('soak'.includes(filter)) await runSoak(stage);
  } finally {
    stage.close();
  }
}
