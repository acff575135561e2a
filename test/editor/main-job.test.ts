import { readFileSync } from 'node:fs';
import type { Client } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { callThroughEditor, connectAgent, copyEntry } from './harness/agents.ts';
import { type Editor, startEditor } from './harness/editor.ts';
import { type Service, startService } from './harness/service.ts';
import { type EditorWindow, SOON } from './harness/window.ts';

// One session in one window, in the order that a new user would go through it.

let service: Service;
let editor: Editor;
let window: EditorWindow;
let agent: Client;

const get = (path: string) =>
  agent.callTool({ name: 'http_request', arguments: { url: service.url + path } });
const textOfGet = async (path: string) => JSON.stringify((await get(path)).content);
const newestCall = async () => (await window.rows('Audit Log'))[0];

async function sendRequest(method: string, path: string) {
  await window.runCommand('Send HTTP Request');
  await window.answer('The URL to request', service.url + path);
  await window.answer('The method', method);
}

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX');
  window = await editor.openWindow({ 'toolgate.network.allow': [service.address] });
  await window.openSidebar();
});

beforeEach(async ({ task, onTestFailed }) => {
  onTestFailed(async () => {
    await window.screenshot(`failed ${task.name}`);
  });
  await window.execute('notifications.clearAll');
});

afterAll(async () => {
  await agent?.close();
  await editor?.close();
  service?.close();
});

test('the sidebar shows a running server and its three views', async () => {
  await expect
    .poll(() => window.rows('Tools'), SOON)
    .toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^Server running/),
        'tcp_connect, 0 calls',
        'http_request, 0 calls',
      ]),
    );
  await window.view('Cache').getByText('Nothing is cached yet').waitFor();
  await window.view('Audit Log').getByText('Calls from every AI client appear here').waitFor();
  expect(await window.statusBar.getAttribute('aria-label')).toContain('Server running');
  await window.screenshot('first-run');
});

test('the palette checks a port, once the input is valid', async () => {
  await window.runCommand('Test TCP Connection');
  await window.answer('localhost:5432', '127.0.0.1:99999');
  await window.quickInput.getByText('A port is a number from 1 to 65535').waitFor();
  await window.answer('localhost:5432', service.address);
  await window.notification(/SUCCESS: .*127\.0\.0\.1/).waitFor();
  await expect.poll(newestCall, SOON).toMatch(/^tcp_connect, toolgate-editor/);
  await window.screenshot('tcp-connect');
});

test('a refusal names the rule that would lift it, which a workspace cannot add', async () => {
  await sendRequest('GET', '/users');
  await window.notification(new RegExp(`DENIED: .*"${service.address}"`)).waitFor();
  await window.screenshot('denied');
  await window.page.getByRole('button', { name: 'Copy Rule' }).click();
  await expect.poll(window.clipboard, SOON).toBe(service.address);
  expect(service.requests).toEqual([]);
});

test('a settings edit turns DENIED into success for a client that is already connected', async () => {
  agent = await connectAgent(editor, await copyEntry(window), 'outside-agent');
  expect(await textOfGet('/users')).toContain('DENIED');
  await expect.poll(newestCall, SOON).toMatch(/^http_request, DENIED · outside-agent/);

  await window.editSettings({ 'toolgate.network.allow': [service.address] });
  await expect
    .poll(() => readFileSync(editor.home.config, 'utf8'), SOON)
    .toContain(service.address);
  expect((await get('/users')).structuredContent).toMatchObject({ status: 200, cache: 'miss' });
  await expect.poll(newestCall, SOON).toMatch(/^http_request, outside-agent/);
});

test("the palette shows a response, from another client's cache, and the hit rate moves", async () => {
  await window.row('Cache', 'Hit rate, 0% · 0 of 1').waitFor();
  await sendRequest('GET', '/users');
  await expect.poll(window.activeText, SOON).toContain('"name": "Ada"');
  await window.page.locator('.codelens-decoration', { hasText: /200 OK.*cache.hit/ }).waitFor();
  await window.row('Cache', 'Hit rate, 50% · 1 of 2').waitFor();
  await window.row('Cache', 'Entries, 1').waitFor();
  expect(service.requests).toEqual(['/users']);
});

test("the editor's own MCP client needs no set-up, and its call is in the audit", async () => {
  const reply = await callThroughEditor(window, 'http_request', { url: `${service.url}/orders` });
  expect(reply).toContain('/orders');
  await expect.poll(newestCall, SOON).toMatch(/^http_request, .*code.*\/orders/i);
  await window.row('Tools', 'http_request').locator('.monaco-tl-twistie').click();
  await window.row('Tools', 'Rate limit, 100/s').waitFor();
  await window.screenshot('overview');
});

test('the palette sends headers and a body', async () => {
  await sendRequest('Add a header', '/users');
  await window.answer('Name: value', 'X-Tag: blue');
  await window.answer('The method', 'POST');
  await window.answer('The body', '{"id":9007199254740993}');
  await expect.poll(window.activeText, SOON).toContain('"id": 9007199254740993');
  await window.runCommand('Show Result Details');
  await expect.poll(window.activeText, SOON).toMatch(/201 Created[^]*x-tag +blue/);
});

test('cancelling a slow call ends it at the origin', async () => {
  await sendRequest('GET', '/hang');
  await expect.poll(newestCall, SOON).toContain('RUNNING');
  await window.notification('Running http_request').getByRole('button', { name: 'Cancel' }).click();
  await expect.poll(() => service.abandoned, SOON).toEqual(['/hang']);
  await expect.poll(newestCall, SOON).toContain('CANCELLED');
});

test("a row of the audit opens the call's details, with no credential", async () => {
  const headers = { authorization: 'Bearer very-secret-1' };
  await agent.callTool({ name: 'http_request', arguments: { url: `${service.url}/me`, headers } });
  await window.row('Audit Log', /^http_request, outside-agent.*\/me/).click();
  await expect.poll(window.activeText, SOON).toMatch(/Client +outside-agent[^]*\[redacted\]/);
  expect(await window.activeText()).not.toContain('very-secret');
  await window.screenshot('call-details');
});

test("a tool's checkbox switches it off for a connected client, and on again", async () => {
  let announced = 0;
  agent.setNotificationHandler('notifications/tools/list_changed', () => void announced++);
  const listed = async () => (await agent.listTools()).tools.map(({ name }) => name);

  await window.row('Tools', 'tcp_connect').getByRole('checkbox').click();
  await expect.poll(() => announced, SOON).toBe(1);
  expect(await listed()).not.toContain('tcp_connect');

  await window.row('Tools', 'tcp_connect, off').getByRole('checkbox').click();
  await expect.poll(() => announced, SOON).toBe(2);
  expect(await listed()).toContain('tcp_connect');
});

test('tools can be switched while calls keep the view redrawing', async () => {
  const stream = setInterval(() => void get('/users').catch(() => {}), 50);
  onTestFinished(() => clearInterval(stream));
  // Not tcp_connect, whose own row may still be due a redraw from the last test.
  await window.row('Tools', 'read_result').getByRole('checkbox').click({ delay: 500 });
  await window.row('Tools', 'read_result, off').waitFor();

  for (const after of [/^http_request, off/, /^http_request, \d/]) {
    const box = await vi.waitUntil(() => window.row('Tools', 'http_request').boundingBox(), SOON);
    await window.page.mouse.click(box.x + 100, box.y + 10, { button: 'right' });
    await window.page.getByRole('menuitem', { name: 'Switch On or Off' }).click({ delay: 500 });
    await expect
      .poll(() => window.rows('Tools'), SOON)
      .toContainEqual(expect.stringMatching(after));
  }
});

test("a tool's schema opens from its row", async () => {
  const row = window.row('Tools', 'tcp_connect');
  await row.hover();
  await row.getByRole('button', { name: 'Open Schema' }).click();
  await expect
    .poll(window.activeText, SOON)
    .toMatch(/## Input schema[^]*"port"[^]*## Output schema/);
});

test('clearing the cache clears it for every client', async () => {
  await get('/orders');
  await window.runCommand('Clear Cache');
  await window.row('Cache', 'Entries, 0').waitFor();
  expect((await get('/orders')).structuredContent).toMatchObject({ cache: 'miss' });
});

test('a misspelt setting is shown, and refuses calls until it is fixed', async () => {
  await window.editSettings({ 'toolgate.network.alow': [service.address] });
  await window.notification('toolgate.network.alow is not known. Did you mean "allow"?').waitFor();
  await window.row('Tools', 'Fix settings').waitFor();
  expect(await textOfGet('/users')).toMatch(/CONFIG: .*network\.alow/);
  await window.screenshot('bad-setting');

  await window.editSettings({ 'toolgate.network.alow': undefined });
  await window.row('Tools', 'Fix settings').waitFor({ state: 'detached' });
  expect((await get('/users')).isError).toBeFalsy();
});

test("an agent's text is never markup", async () => {
  const name = '$(bug) [run](command:x)';
  const rogue = await connectAgent(editor, await copyEntry(window), name);
  await rogue.callTool({ name: 'http_request', arguments: { url: service.url } });
  await rogue.close();

  const row = window.row('Audit Log', 'command:x');
  const hover = window.page.locator('.monaco-hover', { hasText: 'command:x' });
  await vi.waitUntil(async () => {
    // A redraw dismisses the hover, so the pointer may have to come again.
    await window.statusBar.hover();
    await row.hover();
    return hover.waitFor({ timeout: 2000 }).then(
      () => true,
      () => false,
    );
  }, SOON);
  expect(await row.or(hover).locator('.codicon-bug, a[data-href]').count()).toBe(0);
});
