import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runCli } from '../support/client.ts';
import { scratchHome } from '../support/home.ts';
import { connectHosting } from '../support/hosting.ts';
import { scripted, tool } from './tools/scripted.ts';

test.each(['old', 'new'])(
  'a call that asks while a later one is open keeps its time, and is not cached (%s client)',
  async (era) => {
    const { setting } = scripted([
      tool('asks'),
      tool('other', {}, { annotations: { readOnlyHint: true } }),
    ]);
    const home = scratchHome({ servers: { s: { ...setting, timeout: 1.5, cache: { asks: 60 } } } });
    await runCli(home, 'servers', 'restart', 's');
    const { client, say, start } = await connectHosting(home, {
      era,
      capabilities: { elicitation: { form: {} } },
    });
    await start('s');
    let asked = 0;
    client.setRequestHandler('elicitation/create', async () => {
      // The first answer takes longer than the deadline.
      if (asked++ === 0) await sleep(2000);
      return { action: 'accept', content: {} };
    });

    const input = { ticks: 4, ask: true };
    let other: Promise<string> | undefined;
    const onprogress = () => void (other ??= say('s_other', { ticks: 8 }));
    await say('s_asks', input, { onprogress });
    await other;
    await say('s_asks', input);
    expect(asked).toBe(2);
  },
);
