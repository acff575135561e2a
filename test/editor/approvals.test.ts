import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { startEditor } from './harness/editor.ts';
import { startService } from './harness/service.ts';
import { SOON } from './harness/window.ts';

let service;
let editor;
let window;
let agent;

async function request(url, more = {}, client = agent) {
  const result = await client.callTool({ name: 'http_request', arguments: { url, ...more } });
  return result.isError ? result.content[0].text : result.structuredContent.status;
}
const press = (name, where = window) =>
  where.notification('Asked by').getByRole('button', { name }).click();
const allowlist = () =>
  window.evaluate((api) => api.workspace.getConfiguration('toolgate').get('network.allow'));

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX', { 'toolgate.approvals.waitSeconds': 45 });
  window = await editor.openWindow();
  await window.openSidebar();
  agent = await connectAgent(editor, await copyEntry(window), 'claude-code');
});

beforeEach(async ({ task, onTestFailed }) => {
  onTestFailed(() => window.screenshot(`failed ${task.name}`));
  await window.execute('notifications.clearAll');
});

afterAll(async () => {
  await agent?.close();
  await editor?.close();
  service?.close();
});

test('a call waits while the window shows who wants what, and "once" lets it go', async () => {
  const outcome = request(`${service.url}/users`, { method: 'POST', body: '{"name":"test"}' });
  const text = await window.notification('Allow POST').innerText();
  expect(text).toContain(
    `Allow POST ${service.url}/users? Asked by “claude-code” through http_request`,
  );
  await window.row('Approvals', 'POST').waitFor();
  await window.page.getByLabel('1 call waiting for approval').first().waitFor();
  await window.screenshot('approval');
  expect(service.requests).toEqual([]);
  await press('Allow Once');
  expect(await outcome).toBe(201);
  await window.view('Approvals').waitFor({ state: 'hidden' });
});

test('many calls make one prompt, and "for an hour" answers them all until revoked', async () => {
  const outcomes = Promise.all([1, 1, 1, 2, 3].map((id) => request(`${service.url}/items/${id}`)));
  await window.row('Approvals', '3 times').waitFor();
  await window.page.getByLabel('3 calls waiting for approval').first().waitFor();
  await window.notification('Allow GET').first().waitFor();
  expect(await window.notification('Allow GET').count()).toBe(1);
  await press('For an Hour');
  expect(await outcomes).toEqual([200, 200, 200, 200, 200]);

  const grant = window.row('Approvals', 'allowed until');
  await grant.hover();
  await grant.getByRole('button', { name: 'Revoke' }).click();
  await window.view('Approvals').waitFor({ state: 'hidden' });
});

test('"always" writes the narrowest rule into the settings', async () => {
  const outcome = request(`${service.url}/health?verbose=1`);
  await press('Always');
  expect(await outcome).toBe(200);
  expect(await allowlist()).toEqual([`GET ${service.url}/health`]);
  expect(await request(`${service.url}/health`)).toBe(200);
});

test('a button of a notification says why it could not do its work', async () => {
  const outcome = request(`${service.url}/status`);
  await press('Always');
  await outcome;
  await window.execute('workbench.action.openSettingsJson');
  await window.evaluate((api) =>
    api.window.activeTextEditor.edit((edit) => edit.insert(new api.Position(0, 0), ' ')),
  );
  await window.page.getByRole('button', { name: 'Allow All of' }).click();
  await window.notification('unsaved changes').filter({ hasNotText: 'Save and Retry' }).waitFor();
  expect(await allowlist()).not.toContain(service.address);
  await window.execute('workbench.action.revertAndCloseActiveEditor');
});

test('a tool can be set to ask every time, and be answered from the sidebar', async () => {
  await window.editSettings({ 'toolgate.tools': { http_request: 'ask' } });
  await window.row('Tools', 'asks every time').waitFor();
  const outcome = request(`${service.url}/health`);
  const row = window.row('Approvals', '/health');
  await row.click();
  await expect.poll(window.activeText, SOON).toContain('http_request is set to ask every time');
  await row.hover();
  await row.getByRole('button', { name: 'Allow Once' }).click();
  expect(await outcome).toBe(200);
  await window.editSettings({ 'toolgate.tools': undefined });
});

test('a prompt that cannot hold the call links to all of it, and says when it is stale', async () => {
  const body = `[${'padding '.repeat(100)}the end`;
  const outcome = request(`${service.url}/long`, { method: 'POST', body });
  const link = window.notification('Allow POST').locator('.notification-list-item-message a');
  expect(await link.innerText()).toBe('Show all');
  await link.click();
  await expect.poll(window.activeText, SOON).toContain(body);
  await window.screenshot('approval-long');

  const row = window.row('Approvals', '/long');
  await row.hover();
  await row.getByRole('button', { name: 'Allow Once' }).click();
  expect(await outcome).toBe(201);
  await window.view('Approvals').waitFor({ state: 'hidden' });
  await press('Allow Once');
  await window.notification('That call is no longer waiting').waitFor();
});

test('one command pauses every tool of every client, even with the settings unsaved', async () => {
  await window.execute('workbench.action.openSettingsJson');
  await window.evaluate((api) =>
    api.window.activeTextEditor.edit((edit) => edit.insert(new api.Position(0, 0), ' ')),
  );
  await window.runCommand('Pause All Tools');
  await expect.poll(() => window.statusBar.innerText(), SOON).toContain('paused');
  expect(await request(`${service.url}/health`)).toContain('DENIED: The user has paused all tools');
  await window.execute('workbench.action.revertAndCloseActiveEditor');
  await window.screenshot('paused');
  await window.row('Tools', 'All tools are paused').click();
  await expect.poll(() => readFileSync(editor.home.config, 'utf8'), SOON).not.toContain('paused');
  expect(await request(`${service.url}/health`)).toBe(200);
});

test("of two windows one asks, and shows an agent's text as text", async () => {
  const second = await editor.openWindow();
  await second.statusBar.waitFor();
  const sly = await connectAgent(editor, await copyEntry(second), '[x](command:a) $(bug)');
  const outcome = request(
    `${service.url}/other`,
    { body: '[y](https://a.test)', method: 'PUT' },
    sly,
  );
  const prompt = second.notification('Allow PUT');
  await prompt.waitFor();
  await window.row('Approvals', 'PUT').waitFor();
  expect(await window.notification('Allow PUT').count()).toBe(0);
  expect(await prompt.locator('.notification-list-item-message a, .codicon-bug').count()).toBe(0);
  await press('Deny', second);
  expect(await outcome).toContain('The user refused it');
  await sly.close();
});
