import { readFileSync, statSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CLIENTS, fillAudit, RARE } from '../../bench/editor/audit-log.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { startEditor } from './harness/editor.ts';
import { startService } from './harness/service.ts';
import { SOON } from './harness/window.ts';

// How the views behave under load. `npm run bench` times them.

let service;
let editor;
let window;

const auditTitle = () =>
  window.view('Audit Log').locator('.pane-header .description').textContent();

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX', { 'toolgate.network.allow': [service.address] });
  fillAudit(editor.home);
  window = await editor.openWindow();
  await window.openSidebar();
});

afterAll(async () => {
  await editor?.close();
  service?.close();
});

test('on a million records, the views say what their figures cover', async () => {
  await window.row('Audit Log', CLIENTS[0]).waitFor();
  await window.view('Cache').getByText('last 1,000 calls').waitFor();
  expect(await auditTitle()).toBe('last 1,000 calls');
});

test('a search covers all of them', async () => {
  await window.runCommand('Search Audit Log');
  await window.answer('every word', RARE.word);
  await expect.poll(auditTitle, { timeout: 60_000 }).toBe(`${RARE.calls} of 500,000 calls`);
  await window.execute('toolgate.clearAuditFilter');
});

test('the Audit Log is redrawn while calls keep coming', async () => {
  const agent = await connectAgent(editor, await copyEntry(window), 'agent');
  onTestFinished(() => agent.close());
  const seen = new Set();
  let calls = 0;

  async function callAndLook() {
    const url = `${service.url}/stream-${calls++}`;
    await agent.callTool({ name: 'http_request', arguments: { url } });
    return seen.add((await window.rows('Audit Log'))[0]).size;
  }
  await expect.poll(callAndLook, { ...SOON, interval: 20 }).toBeGreaterThan(5);
});

test('no large library has joined the files that activation loads', () => {
  const first = readFileSync('dist/extension.cjs', 'utf8').match(/extension-\w+\.cjs/g);
  expect(first.reduce((sum, name) => sum + statSync(`dist/${name}`).size, 0)).toBeLessThan(200_000);
});
