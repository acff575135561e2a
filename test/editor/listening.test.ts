import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listLive } from '../../src/store/live.ts';
import { listTokens } from '../../src/store/tokens.ts';
import { auditOf } from '../support/home.ts';
import { connectByUrl, freePort, holdPort } from '../support/port.ts';
import { aiClients } from './harness/ai-clients.ts';
import { type Editor, startEditor } from './harness/editor.ts';
import { type EditorWindow, SOON } from './harness/window.ts';

const CODEX = '.codex/config.toml';

let editor: Editor;
let window: EditorWindow;
let clients: ReturnType<typeof aiClients>;
let port: number;

const pathOf = (name) => join(editor.scratch, name);
const read = (name) => readFileSync(pathOf(name), 'utf8');
const tokens = () => listTokens(editor.home).map(({ name }) => name);
const holders = () => listLive(editor.home, 'listener').map(({ pid }) => pid);
const previewed = () => window.quickInput.getByPlaceholder('apply the change shown').waitFor();
const diff = () => window.page.locator('.monaco-diff-editor');
const listens = (shown = window) => shown.row('Tools', `127.0.0.1:${port} · v`).waitFor();

const setListen = (value) =>
  window.evaluate(async (api, on) => {
    await api.workspace.getConfiguration('toolgate').update('editor.listen', on, true);
  }, value);

async function run(command: string, ...answers: [string, string][]): Promise<void> {
  await window.execute('notifications.clearAll');
  await window.runCommand(command);
  for (const [hint, text] of answers) await window.answer(hint, text);
}

const chooseUrl = (client: string, profile = 'Everything') =>
  run(
    'Connect AI Client',
    ['client to connect', client],
    ['reaches the server', 'URL'],
    ['The profile for', profile],
  );

async function apply(outcome: string): Promise<void> {
  await previewed();
  await window.page.keyboard.press('Enter');
  await window.notification(outcome).waitFor();
}

beforeAll(async () => {
  port = await freePort();
  editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.editor.port': port,
    'toolgate.profiles': { clock: { tools: ['get_current_time'] } },
  });
  clients = aiClients(editor.scratch);
  mkdirSync(dirname(pathOf(CODEX)));
  writeFileSync(pathOf(CODEX), '# Mine\n', { mode: 0o644 });
  window = await editor.openWindow();
  await window.openSidebar();
});

afterAll(() => editor?.close());

test('it is off at first; a port that is taken is reported, and no URL is handed out', async () => {
  await window.serverPid();
  const stranger = await holdPort(port);
  await setListen(true);
  await window.notification(`Port ${port} is held by another program`).waitFor();
  await window.row('Tools', 'Not listening').waitFor();
  await window.screenshot('listening-blocked');
  await run('Connect AI Client', ['client to connect', 'Codex'], ['reaches the server', 'URL']);
  await window.notification('There is no URL to hand out').waitFor();
  expect(tokens()).toEqual([]);

  stranger.close();
  await listens();
});

test('a preview that is cancelled leaves no token', async () => {
  await run('Connect AI Client', ['client to connect', 'Codex']);
  await window.quickInput.getByText(`http://127.0.0.1:${port}/mcp`).waitFor();
  await window.screenshot('listening-choice');
  await window.answer('reaches the server', 'URL');
  await window.answer('The profile for', 'Everything');
  await previewed();
  await diff().getByText('<a-new-token>').waitFor();
  await window.screenshot('listening-preview');
  await window.page.keyboard.press('Escape');
  await diff().waitFor({ state: 'hidden' });
  expect([read(CODEX), tokens()]).toEqual(['# Mine\n', []]);
});

test.each([
  ['Claude Code', 'claude'],
  ['Gemini CLI', 'gemini'],
])('%s connects by its URL', async (name, program) => {
  await chooseUrl(name);
  await apply(`${name} is configured`);
  expect(await clients[program]('mcp', 'list')).toMatch(
    new RegExp(`toolgate.*:${port}/mcp.* Connected`),
  );
});

test('Codex is held to its profile, and goes on when the window that served it closes', async () => {
  await chooseUrl('Codex', 'clock');
  await apply('Codex is configured');
  expect(statSync(pathOf(CODEX)).mode & 0o777).toBe(0o600);
  await window.row('Clients', 'Codex, configured · URL').waitFor();
  const codex = await clients.codex();
  expect((await codex.call('get_current_time', {})).isError).toBeFalsy();
  expect(JSON.stringify(await codex.call('count_words', { path: 'a' }))).toContain('profile');

  const second = await editor.openWindow();
  await second.openSidebar();
  await second.row('Tools', `127.0.0.1:${port} in another window`).waitFor();
  await codex.call('get_current_time', {});
  await second.row('Clients', 'Codex, connected · HTTP').waitFor();
  await second.screenshot('listening-second-window');
  expect(await second.page.locator('.notification-toast').count()).toBe(0);

  await window.page.goto('about:blank');
  window = second;
  await listens();
  expect(holders()).toEqual([await window.serverPid()]);
  expect((await codex.call('get_current_time', {})).isError).toBeFalsy();
  expect((await auditOf(editor.home)).at(-1)).toMatchObject({ caller: 'codex', status: 'OK' });
});

test('disconnecting hides the token in the preview, and revokes it', async () => {
  await run('Disconnect AI Client', ['client to disconnect', 'Codex']);
  await diff().getByText('<hidden>').first().waitFor();
  expect(await diff().innerText()).not.toContain('toolgate_');
  await apply('its token is revoked');
  expect([read(CODEX), tokens()]).toEqual(['# Mine\n', ['claude-code', 'gemini-cli']]);
});

test('a copied entry works across a reload, until its token is revoked', async () => {
  await run(
    'Copy Client Entry',
    ['reaches the server', 'URL'],
    ['the entry is for', 'Another client'],
    ['The profile for', 'Everything'],
  );
  await window.notification('Copied a URL entry').waitFor();
  const agent = await connectByUrl(
    JSON.parse(await window.clipboard()).mcpServers.toolgate,
    'mine',
  );
  await window.row('Clients', 'copied, connected · HTTP').waitFor();

  const before = await window.serverPid();
  await window.page.reload();
  await expect
    .poll(() => holders().filter((pid) => pid !== before), { timeout: 60_000 })
    .toHaveLength(1);
  await listens();
  await agent.call('get_current_time');

  await run('Disconnect AI Client', ['client to disconnect', 'copied']);
  await window.notification('"copied" is revoked').waitFor();
  await expect(agent.call('get_current_time')).rejects.toThrow();
});

test('switching it off frees the port, and the view says that entries are not served', async () => {
  await setListen(false);
  await window.row('Clients', 'Claude Code, URL not served').waitFor();
  await expect.poll(holders, SOON).toEqual([]);
  await holdPort(port);
});
