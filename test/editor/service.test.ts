import { expect, test } from 'vitest';
import { allowing } from '../support/engine.ts';
import { auditOf, scratchDirectory, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { startService } from '../support/service.ts';
import { aiClients } from './harness/ai-clients.ts';

async function start() {
  const origin = await startOrigin(reply('Ada'));
  const home = scratchHome(allowing(origin));
  const { url, token } = await startService(home);
  const header = ['--header', `Authorization: Bearer ${token}`];
  return { origin, home, url, header, clients: aiClients(scratchDirectory()) };
}

test('the Inspector calls a tool over HTTP', async () => {
  const { origin, home, url, header, clients } = await start();
  const call = ['--tool-name', 'http_request', '--tool-arg', `url=${origin.url}`];
  const server = [url, '--transport', 'http', ...header];
  expect(await clients.inspector(...server, '--method', 'tools/call', ...call)).toContain('Ada');
  expect(await auditOf(home)).toMatchObject([
    { caller: 'alice', client: expect.stringMatching(/inspector/), status: 'OK' },
  ]);
});

test('Claude Code connects over HTTP', async () => {
  const { url, header, clients } = await start();
  await clients.claude(
    'mcp',
    'add',
    '--scope',
    'user',
    '--transport',
    'http',
    'toolgate',
    url,
    ...header,
  );
  expect(await clients.claude('mcp', 'list')).toMatch(/toolgate.* Connected/);
});
