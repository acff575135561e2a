import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { feed } from '../../src/extension/activity/feed.ts';
import { recentCalls } from '../../src/extension/activity/recent-calls.ts';
import { openAuditWriter } from '../../src/store/audit/writer.ts';
import { scratchHome } from '../support/home.ts';

function followedAudit() {
  const home = scratchHome();
  const calls = feed(recentCalls(home));
  const subscription = calls.onChange(() => {});
  onTestFinished(() => subscription.dispose());

  function startCall(client: string) {
    const writer = openAuditWriter(home, () => Date.now() - client.length);
    onTestFinished(() => writer.close());
    const call = { request_id: randomUUID(), client, tool_name: 'tool', arguments: {} };
    return writer.start({ ...call, time: new Date().toISOString() }, undefined);
  }
  const shown = () =>
    calls.value.kind === 'ready'
      ? calls.value.data.map(({ client, status }) => `${client} ${status}`)
      : calls.value.kind;
  return { home, startCall, shown };
}

test('a call shows as it starts and as it ends, in a home that had no log', async () => {
  const { startCall, shown } = followedAudit();
  await expect.poll(shown).toEqual([]);
  const end = await startCall('agent');
  await expect.poll(shown).toEqual(['agent RUNNING']);
  await sleep(200);
  await end({ status: 'OK', duration_ms: 1 });
  await expect.poll(shown).toEqual(['agent OK']);
});

// On Windows, Node 20 cannot remove a folder while a file in it is open.
test.skipIf(process.platform === 'win32')(
  'the log is followed through its deletion, and through a fault',
  async () => {
    const { home, startCall, shown } = followedAudit();
    await startCall('before');
    await expect.poll(shown).toEqual(['before RUNNING']);
    rmSync(home.audit, { recursive: true });
    writeFileSync(home.audit, '');
    await expect.poll(shown).toBe('unreadable');
    rmSync(home.audit);
    await startCall('after');
    await expect.poll(shown).toEqual(['after RUNNING']);
  },
);

test('a feed reads only on a change, and does nothing with no listener', async () => {
  const source = {
    stamp: vi.fn(() => 'same'),
    read: vi.fn(async () => 'data'),
  };
  const followed = feed(source);
  await sleep(100);
  expect(source.stamp).not.toHaveBeenCalled();

  const subscription = followed.onChange(() => {});
  await vi.waitUntil(() => source.stamp.mock.calls.length > 2);
  expect(source.read).toHaveBeenCalledOnce();

  subscription.dispose();
  source.stamp.mockClear();
  await sleep(250);
  expect(source.stamp).not.toHaveBeenCalled();
});
