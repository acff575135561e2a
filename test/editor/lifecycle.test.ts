import { readFileSync, renameSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Editor, startEditor } from './harness/editor.ts';
import { type Service, startService } from './harness/service.ts';
import { type EditorWindow, SOON } from './harness/window.ts';

let service: Service;
let editor: Editor;
let window: EditorWindow;

/** Empty once the process has ended, even if nothing has reaped it yet. */
function commandLine(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').filter(Boolean);
  } catch {
    return [];
  }
}

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.network.allow': [service.address],
    // The editor checks a regex with a bundle that it loads only then.
    'toolgate.network.deny': ['/^ads\\./'],
    'toolgate.editor.memoryMegabytes': 200,
  });
  window = await editor.openWindow();
  await window.openSidebar();
});

afterAll(async () => {
  await editor?.close();
  service?.close();
});

test("the server runs on the editor's runtime, with its cap, home and root", async () => {
  expect(commandLine(await window.serverPid())).toEqual([
    await window.evaluate(() => process.execPath),
    '--max-old-space-size=200',
    expect.stringMatching(/toolgate\.js$/),
    '--home',
    editor.home.root,
    '--root',
    window.folder,
  ]);
  expect(await window.statusBar.getAttribute('aria-label')).not.toContain('problem');
});

test('a killed server comes back, and the call that it was running is not sent again', async () => {
  const pid = await window.serverPid();
  await window.runCommand('Send HTTP Request');
  await window.answer('The URL to request', `${service.url}/hang`);
  await window.answer('The method', 'GET');
  await expect.poll(() => service.requests, SOON).toEqual(['/hang']);

  process.kill(pid, 'SIGKILL');
  await window.notification('Its outcome is unknown').waitFor();
  await window.row('Audit Log', 'http_request, UNKNOWN').waitFor();
  await expect.poll(() => window.serverPid(), SOON).not.toBe(pid);
  expect(service.requests).toEqual(['/hang']);
});

test('a stopped server is gone, and a command starts it', async () => {
  const pid = await window.serverPid();
  await window.runCommand('Stop Server');
  await window.row('Tools', 'Server stopped').waitFor();
  await expect.poll(() => commandLine(pid), SOON).toEqual([]);

  await window.runCommand('Test TCP Connection');
  await window.answer('localhost:5432', service.address);
  await window.notification('SUCCESS').waitFor();
  expect(await window.serverPid()).not.toBe(pid);
});

test('a server that cannot start is given up, with a way to start it again', async () => {
  const script = commandLine(await window.serverPid())[2] as string;
  renameSync(script, `${script}.away`);
  await window.execute('notifications.clearAll');
  await window.runCommand('Restart Server');
  await window.notification('stays down after 5 failures in a row').waitFor();
  await window.row('Tools', 'Server failed').waitFor();
  await window.screenshot('failed');

  renameSync(`${script}.away`, script);
  await window.page.getByRole('button', { name: 'Start Again' }).click();
  expect(commandLine(await window.serverPid())).toContain(script);
});

test('a second window shares the settings file in peace, and leaves no orphan when closed', async () => {
  const written = () => statSync(editor.home.config).mtimeMs;
  const before = written();
  const second = await editor.openWindow();
  await second.openSidebar();
  const pid = await second.serverPid();
  expect(written()).toBe(before);
  await second.row('Audit Log', 'tcp_connect').waitFor();

  await second.editSettings({ 'toolgate.rateLimits': { tcp_connect: '7/s' } });
  await expect.poll(() => readFileSync(editor.home.config, 'utf8'), SOON).toContain('7/s');
  await sleep(1500);
  const settled = written();
  await sleep(1500);
  expect(written()).toBe(settled);
  expect(readFileSync(editor.home.config, 'utf8')).toContain('7/s');

  await second.page.goto('about:blank');
  await expect.poll(() => commandLine(pid), SOON).toEqual([]);
});

test('a killed extension host leaves no orphan', async () => {
  const pid = await window.serverPid();
  expect(commandLine(pid)).not.toEqual([]);
  process.kill(await window.evaluate(() => process.pid), 'SIGKILL');
  await expect.poll(() => commandLine(pid), SOON).toEqual([]);
});
