import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { storedNames } from '../../src/store/secrets/records.ts';
import { startOrigin } from '../support/origin.ts';
import { TRACES, VALUE } from '../support/secrets.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { userSettingsPath } from './harness/code-server.ts';
import { startEditor } from './harness/editor.ts';
import { SOON } from './harness/window.ts';

test('a secret is set, changed and deleted from the palette, for an outside client', async () => {
  const origin = await startOrigin(({ headers }, response) => response.end(headers['x-api-key']));
  const editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.network.allow': [origin.host],
  });
  onTestFinished(() => editor.close());
  const window = await editor.openWindow();
  const agent = await connectAgent(editor, await copyEntry(window), 'outside-agent');
  onTestFinished(() => agent.close());
  const get = () =>
    agent.callTool({ name: 'http_request', arguments: { url: origin.url, secret: 'api' } });
  const settings = () => readFileSync(userSettingsPath(editor.scratch), 'utf8');

  async function typeValue(value: string) {
    await window.execute('notifications.clearAll');
    await window.quickInput.locator('input[type=password]').fill(value);
    await window.page.keyboard.press('Enter');
    await window.notification('Stored "api"').waitFor();
  }

  await window.runCommand('Set Secret');
  await window.answer('A name, by which', 'api');
  await window.answer('The origins that', '*');
  await window.quickInput.getByText('Not an origin').waitFor();
  await window.answer('api.github.com', origin.url);
  await window.answer('How it is sent', 'Header');
  await window.answer('The name of the header', 'X-API-Key');
  await typeValue(VALUE);
  expect(JSON.parse(settings())['toolgate.secrets']).toEqual({
    api: { origins: [origin.url], header: 'X-API-Key' },
  });
  expect((await get()).structuredContent).toMatchObject({ body: '[redacted]' });
  expect(settings() + readFileSync(editor.home.config, 'utf8')).not.toMatch(TRACES);

  await window.runCommand('Set Secret');
  await window.answer('The secret to set', 'api');
  await typeValue('the-second-value');
  await get();
  expect(origin.requests.map(({ headers }) => headers['x-api-key'])).toEqual([
    VALUE,
    'the-second-value',
  ]);

  await window.runCommand('Delete Secret');
  await window.answer('The secret to delete', 'api');
  await window.page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expect.poll(settings, SOON).not.toContain('toolgate.secrets');
  expect(storedNames(editor.home)).toEqual([]);
  expect((await get()).isError).toBe(true);
});
