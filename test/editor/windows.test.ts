import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFailed, test } from 'vitest';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { startEditor } from './harness/editor.ts';
import { startService } from './harness/service.ts';
import { SOON } from './harness/window.ts';

let editor;
let service;
const argumentsOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
const rootsOf = (pid) => argumentsOf(pid).filter((_, index, all) => all[index - 1] === '--root');

async function shown(opening) {
  const window = await opening;
  onTestFailed(({ task }) => window.screenshot(`failed ${task.name}`));
  await window.openSidebar();
  return window;
}

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX', {
    'security.workspace.trust.startupPrompt': 'never',
  });
});

afterAll(async () => {
  await editor?.close();
  service?.close();
});

test('an empty window runs a server, and real state ticks off the walkthrough', async () => {
  const window = await shown(editor.openEmptyWindow());
  expect(rootsOf(await window.serverPid())).toEqual([]);

  await window.runCommand('Get Started');
  const step = (title) => window.page.locator('.getting-started-step', { hasText: title });
  const isDone = (title) => () => step(title).locator('.codicon.complete').count();
  await step("Watch an agent's call").waitFor();
  expect(await isDone("Watch an agent's call")()).toBe(0);

  const agent = await connectAgent(editor, await copyEntry(window), 'codex');
  await agent.callTool({ name: 'http_request', arguments: { url: `${service.url}/private-path` } });
  await expect.poll(isDone("Watch an agent's call"), SOON).toBe(1);
  expect(await isDone('Allow your own services')()).toBe(0);
  await window.evaluate(async (api) => {
    await api.workspace
      .getConfiguration('toolgate')
      .update('network.allow', ['wiki.corp.test'], true);
  });
  await expect.poll(isDone('Allow your own services'), SOON).toBe(1);
  await window.execute('notifications.clearAll');
  await window.screenshot('walkthrough');

  await window.runCommand('Show Diagnostics');
  await expect.poll(window.activeText, SOON).toContain('Server running');
  const report = await window.activeText();
  expect(report).toMatch(
    /ok +server[^]*codex \(pid[^]*network.allow +1 entry[^]*http_request DENIED +1/,
  );
  expect(report).not.toMatch(new RegExp(`wiki.corp|private-path|${editor.scratch}`));
  await window.screenshot('diagnostics');
  await agent.close();
  await window.page.close();
});

test('an untrusted multi-root workspace gives every root, and cannot widen the policy', async () => {
  const wider = { 'toolgate.network.allow': [service.address] };
  const window = await shown(editor.openWorkspace(['api', 'web'], wider));
  expect(await window.evaluate((api) => api.workspace.isTrusted)).toBe(false);
  expect(rootsOf(await window.serverPid())).toEqual([
    `${editor.scratch}/api`,
    `${editor.scratch}/web`,
  ]);

  const agent = await connectAgent(editor, await copyEntry(window), 'codex');
  const result = await agent.callTool({ name: 'http_request', arguments: { url: service.url } });
  expect(result.content[0].text).toMatch(/^DENIED/);
  await agent.close();

  mkdirSync(`${editor.scratch}/web/.toolgate`);
  writeFileSync(`${editor.scratch}/web/.toolgate/tools.yaml`, 'tools: {}');
  await window.execute('toolgate.diagnose');
  await expect.poll(window.activeText, SOON).toContain('~/web/.toolgate/tools.yaml waits for');
});
