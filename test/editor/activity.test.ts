import { exec } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Client } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { AuditedCall } from '../../src/store/audit/record.ts';
import { callOf, writeAuditFile } from '../support/audit.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { type Editor, startEditor } from './harness/editor.ts';
import { type Service, startService } from './harness/service.ts';
import { type EditorWindow, SOON } from './harness/window.ts';

const MINUTE_MS = 60_000;
const MARKUP = '<img src=x> $(bug) [run](command:x)';

let service: Service;
let unlisted: Service;
let editor: Editor;
let window: EditorWindow;
let agent: Client;

const request = (url: string, more = {}) =>
  agent.callTool({ name: 'http_request', arguments: { url, ...more } });
const auditRows = () => window.rows('Audit Log');
const auditTitle = () =>
  window.view('Audit Log').locator('.pane-header .description').textContent();
const card = (name: string) => window.webview().getByRole('region', { name, exact: true });

async function press(view: 'Audit Log' | 'Cache', text: string | RegExp, button: string) {
  const row = window.row(view, text);
  await row.hover();
  await row.getByRole('button', { name: button }).click();
}

/** Most of an hour of three clients: more calls than the views keep loaded. */
function earlierCalls(): AuditedCall[] {
  const start = Date.now() - 54 * MINUTE_MS;
  return Array.from({ length: 1500 }, (_, index) => {
    const share = index / 1500;
    const noise = (index * 7919) % 100;
    const call = callOf({
      time: new Date(start + (share + Math.sin(share * 14) / 24) * 51 * MINUTE_MS).toISOString(),
      client: ['claude-code', 'codex', 'claude-code', 'gemini-cli', 'claude-code', 'codex'][
        index % 6
      ],
      target: `https://api.example.com/v1/${['issues', 'pulls', 'users'][noise % 3]}/${noise}`,
    });
    const failed = (status, target = call.target) => ({ ...call, status, target });
    if (index % 50 === 0)
      return failed('DENIED', `http://${index % 150 ? 'wiki' : 'ci'}.internal/`);
    if (index > 800 && index < 900 && index % 4 === 0) return failed('RATE_LIMITED');
    if (index % 97 === 0) return failed('TIMEOUT');
    if (index % 7 === 0)
      return { ...call, tool_name: 'tcp_connect', target: 'tcp://localhost:5432', duration_ms: 2 };
    if (noise < 12 + 24 * share) return { ...call, cache: 'hit' };
    const duration_ms = 30 + (noise ** 4 / 1e6) * (1.6 + Math.sin(share * 9)) + (index % 23);
    return { ...call, cache: 'miss', duration_ms };
  });
}

beforeAll(async () => {
  [service, unlisted] = [await startService(), await startService()];
  editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.network.allow': [service.address],
    'toolgate.network.deny': [`${service.url}/admin`],
  });
  window = await editor.openWindow();
  await window.openSidebar();
  for (const name of ['Tools', 'Clients'] as const) {
    const header = window.view(name).locator('.pane-header');
    if ((await header.getAttribute('aria-expanded')) === 'true') await header.locator('h3').click();
  }
  agent = await connectAgent(editor, await copyEntry(window), 'my-agent');
});

beforeEach(async ({ task, onTestFailed }) => {
  onTestFailed(async () => {
    await window.screenshot(`failed ${task.name}`);
  });
  await window.execute('workbench.action.closeQuickOpen');
  await window.execute('notifications.clearAll');
});

afterAll(async () => {
  await agent?.close();
  await editor?.close();
  service?.close();
  unlisted?.close();
});

test('with no calls, each view says what will appear in it', async () => {
  await window.view('Cache').getByText('Nothing is cached yet').waitFor();
  await window.view('Audit Log').getByText('Calls from every AI client appear here').waitFor();
  await window.runCommand('Open Dashboard');
  await window.webview().getByText('No calls in the last hour').waitFor();
  expect(await card('Calls').count()).toBe(0);
  await window.screenshot('activity-empty');
  await window.execute('workbench.action.closeAllEditors');
});

test('the cache shows hits and savings, and evicts one entry for every client', async () => {
  for (const page of [1, 1, 1, 2]) await request(`${service.url}/users`, { query: { page } });
  await window.row('Cache', /^Saved, 2 requests/).waitFor();
  await window.row('Cache', 'Entries, 2').click();
  await window.row('Cache', 'page=2, 0 hits').waitFor();
  await window.row('Cache', 'page=1, 2 hits · just now').waitFor();
  await window.screenshot('cache');
  await press('Cache', 'page=1', 'Evict');
  await window.row('Cache', 'Entries, 1').waitFor();

  for (const page of [1, 2]) await request(`${service.url}/users`, { query: { page } });
  expect(service.requests).toEqual(['/users?page=1', '/users?page=2', '/users?page=1']);
});

test('a refused host can be allowed, but not one that a deny rule names', async () => {
  await request(`${service.url}/admin`);
  await request(`${unlisted.url}/orders`);
  await press('Audit Log', /DENIED.*\/orders/, 'Allow This Host');
  await window.quickInput.getByText(`GET ${unlisted.url}/orders`).waitFor();
  await window.screenshot('allow-host');
  await window.page.keyboard.press('Enter');
  await window.notification('to the allow rules').waitFor();
  expect((await request(`${unlisted.url}/orders`)).isError).toBeFalsy();
  expect((await request(`${unlisted.url}/other`)).isError).toBe(true);

  await window.row('Audit Log', /DENIED.*\/other/).waitFor();
  const denied = window.row('Audit Log', /DENIED.*\/admin/);
  await denied.hover();
  await denied.getByRole('button', { name: 'Run Again' }).waitFor();
  expect(await denied.getByRole('button', { name: 'Allow This Host' }).count()).toBe(0);
});

test('a call is copied as curl from the keyboard, with no credential', async () => {
  const headers = { authorization: 'Bearer very-secret-1' };
  await request(`${service.url}/notes`, { method: 'POST', headers, body: "it's $HOME" });
  await window.row('Audit Log', '/notes').waitFor();
  await window.execute('toolgate.audit.focus');
  for (const key of ['Home', 'Shift+F10']) await window.page.keyboard.press(key);
  await window.page.getByRole('menuitem', { name: 'Copy as curl' }).waitFor();
  for (const key of ['Home', 'Enter']) await window.page.keyboard.press(key);
  await window.notification('headers.authorization redacted').waitFor();

  const command = await window.clipboard();
  expect(command).not.toContain('very-secret');
  const env = { PATH: process.env.PATH, HOME: editor.scratch };
  expect((await promisify(exec)(command, { env })).stdout).toBe("it's $HOME");
});

test('running a call again fills a form, and says what was redacted', async () => {
  await press('Audit Log', '/notes', 'Run Again');
  await window.notification('headers.authorization redacted. Fill in').waitFor();
  const url = window.webview().getByRole('textbox', { name: /^url/i });
  await expect.poll(() => url.inputValue(), SOON).toBe(`${service.url}/notes`);
  await window.execute('workbench.action.closeAllEditors');
});

test('a search finds a call far behind those that are loaded, with its details', async () => {
  const time = new Date(Date.now() - 300 * MINUTE_MS).toISOString();
  const old = { time, client: MARKUP, parent_id: 'flow-1', arguments: { note: 'Needle' } };
  writeAuditFile(editor.home, [callOf(old)]);
  writeAuditFile(editor.home, earlierCalls());
  await expect.poll(auditTitle, SOON).toBe('last 1,000 calls');

  await window.runCommand('Search Audit Log');
  await window.answer('every word', 'needle');
  await expect.poll(auditTitle, SOON).toBe('1 of 1,512 calls');
  await window.row('Audit Log', 'command:x').click();
  await expect.poll(window.activeText, SOON).toMatch(/Step of +flow-1[^]*Needle/);
  await press('Audit Log', '"needle"', 'Clear Audit Filter');
  await expect.poll(auditTitle, SOON).toBe('last 1,000 calls');
});

test('filters combine, follow new calls, and decide what is exported', async () => {
  await window.runCommand('Filter Audit Log');
  await window.quickInput.getByText('command:x').waitFor();
  expect(await window.quickInput.locator('.codicon-bug').count()).toBe(0);
  for (const name of ['my-agent', 'DENIED']) await window.quickInput.getByText(name).click();
  await window.screenshot('audit-filter-choices');
  await window.quickInput.getByRole('button', { name: 'OK', exact: true }).click();
  await expect.poll(auditTitle, SOON).toMatch(/^3 of/);
  await request(`${service.url}/admin/new`);
  await expect.poll(auditRows, SOON).toHaveLength(5);
  expect((await auditRows()).slice(0, 2)).toEqual([
    expect.stringContaining('DENIED · my-agent'),
    expect.stringContaining('/admin/new'),
  ]);
  await window.screenshot('audit-filter');

  const path = join(editor.scratch, 'toolgate-audit.csv');
  await window.runCommand('Export Audit Log');
  await window.answer('The format', 'CSV');
  await expect
    .poll(() => window.quickInput.locator('input[type=text]').inputValue(), SOON)
    .toBe(path);
  await window.page.keyboard.press('Enter');
  await window.notification('Exported 4 calls').waitFor();
  expect(readFileSync(path, 'utf8').match(/"my-agent","http_request","DENIED"/g)).toHaveLength(4);
});

test('a filter that matches nothing stays in sight, with a way out', async () => {
  await window.runCommand('Search Audit Log');
  await window.answer('every word', 'absent');
  await window.view('Audit Log').getByText('No call in the log matches').waitFor();
  expect(await auditTitle()).toBe('"absent" · DENIED · my-agent');
  await window.screenshot('audit-no-match');
  await window.view('Audit Log').getByRole('button', { name: 'Clear Filter' }).click();
  await expect.poll(auditTitle, SOON).toBe('last 1,000 calls');
});

test('the dashboard follows calls over a chosen range, and can be read without sight or a mouse', async () => {
  await window.execute('workbench.action.closeAllEditors');
  await window.runCommand('Open Dashboard');
  await card('Calls').getByText('1,512').waitFor();
  await request(`${service.url}/orders`);
  await card('Calls').getByText('1,513').waitFor();

  await window.webview().getByLabel('Range').selectOption('Last 24 hours');
  await card('Calls').getByText('1,514').waitFor();
  await card('Busiest clients').getByText(MARKUP).waitFor();
  expect(await window.webview().locator('img').count()).toBe(0);

  const chart = card('Calls').getByRole('slider', { name: /^Calls over time, highest/ });
  await chart.press('Home');
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/: No error 0, Refused 0, Errors 0$/);
  await window.webview().getByText('The charts as a table').press('Enter');
  await window
    .webview()
    .getByRole('row', { name: /1 0 0 1 ms 1 ms 1 ms – 0 0$/ })
    .waitFor();
  await window.webview().getByText('The charts as a table').press('Enter');

  await card('Most denied hosts').getByRole('button', { name: 'ci.internal' }).press('Enter');
  await expect.poll(auditTitle, SOON).toMatch(/^10 of/);
});

test('the dashboard takes its colours from the theme', async () => {
  await window.execute('toolgate.clearAuditFilter');
  await window.webview().getByLabel('Range').selectOption('Last hour');
  await window.page.setViewportSize({ width: 1440, height: 860 });
  await card('Calls').getByText('1,513').waitFor();
  await window.webview().getByRole('heading', { name: 'Dashboard' }).click();

  const fills = new Set<string>();
  for (const [kind, theme] of Object.entries({
    dark: 'Default Dark Modern',
    light: 'Default Light Modern',
    'high-contrast': 'Default High Contrast',
  })) {
    await window.evaluate(
      (api, name) => api.workspace.getConfiguration().update('workbench.colorTheme', name, true),
      theme,
    );
    await window.webview().locator(`body.vscode-${kind}`).waitFor();
    const bar = card('Refusals').locator('.bar').first();
    fills.add(await bar.evaluate((shape) => getComputedStyle(shape).fill));
    await window.screenshot(`dashboard-${kind}`);
  }
  expect(fills.size).toBe(3);
});
