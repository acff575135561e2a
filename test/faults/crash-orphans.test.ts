import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../support/client.ts';
import { scratchHome } from '../support/home.ts';
import { fixture } from '../support/hosting.ts';
import { onWindows } from '../support/platform.ts';

/** Notes its own id and a child's. Both outlive the end of input and SIGTERM. */
const STUBBORN = `trap '' TERM; sleep 120 & printf '%s\\n' $$ $! >> "$0"; "$@"; wait`;

test.skipIf(onWindows)('what ignores the end of its input does not outlive a kill', async () => {
  const { entry, pids, living } = fixture();
  const stubborn = ['-c', STUBBORN, entry.args[2]];
  const home = scratchHome({
    servers: { fx: { command: '/bin/sh', args: [...stubborn, entry.command, ...entry.args] } },
    commands: { stay: { program: '/bin/sh', args: stubborn, timeout: 120 } },
  });
  onTestFinished(() => living().forEach((pid) => process.kill(pid, 'SIGKILL')));
  const { call, pid } = await connect(home);
  call('run_command', { command: 'stay' }).catch(() => {});
  await vi.waitUntil(() => pids().length === 5, 15_000);
  await call('get_current_time', {});

  process.kill(pid, 'SIGKILL');
  await expect.poll(living, { timeout: 10_000 }).toEqual([]);
});
