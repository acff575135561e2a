import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { auditOf } from '../support/home.ts';
import { callThroughEditor, connectAgent, copyEntry } from './harness/agents.ts';
import { aiClients } from './harness/ai-clients.ts';
import { type Editor, startEditor } from './harness/editor.ts';
import { type Service, startService } from './harness/service.ts';
import { type EditorWindow, SOON } from './harness/window.ts';

const CLAUDE = '.claude.json';
const CODEX = '.codex/config.toml';
const GEMINI = '.gemini/settings.json';

const CODEX_TEXT = `# Mine, to be kept
model_reasoning_effort = "high"

[mcp_servers.notes]
command = "notes-server" # slow to start
enabled = false
`;
const GEMINI_TEXT = '{\r\n\t// Mine, to be kept\r\n\t"ui": { "hideTips": true }\r\n}\r\n';

let service: Service;
let editor: Editor;
let window: EditorWindow;
let clients: ReturnType<typeof aiClients>;

const pathOf = (name: string) => join(editor.scratch, name);
const read = (name: string) => readFileSync(pathOf(name), 'utf8');

function write(name: string, text: string): void {
  mkdirSync(dirname(pathOf(name)), { recursive: true });
  writeFileSync(pathOf(name), text);
}

const diff = () => window.page.locator('.monaco-diff-editor');
const previewed = () => window.quickInput.getByPlaceholder('apply the change shown').waitFor();
const button = (name: string) =>
  window.page.locator('.notification-toast').getByRole('button', { name });

async function choose(client: string): Promise<void> {
  await window.execute('notifications.clearAll');
  await window.runCommand('Connect AI Client');
  await window.answer('The AI client to connect', client);
}

async function press(client: string, action: string): Promise<void> {
  await window.execute('notifications.clearAll');
  const row = window.row('Clients', client);
  await row.hover();
  await row.getByRole('button', { name: action, exact: true }).click();
}

async function apply(outcome: string): Promise<void> {
  await previewed();
  await window.page.keyboard.press('Enter');
  await window.notification(outcome).waitFor();
}

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX', { 'toolgate.network.allow': [service.address] });
  clients = aiClients(editor.scratch);
  window = await editor.openWindow();
  await window.openSidebar();
});

afterAll(async () => {
  await editor?.close();
  service?.close();
});

test('the view welcomes, then lists clients as they are installed', async () => {
  await window.view('Clients').getByText('needs no set-up').waitFor();
  await window.screenshot('clients-welcome');
  write(CODEX, CODEX_TEXT);
  write(GEMINI, GEMINI_TEXT);
  await expect
    .poll(() => window.rows('Clients'), SOON)
    .toEqual(['This editor, built in', 'Codex, not configured', 'Gemini CLI, not configured']);
});

test('the change is shown first, and a preview that is cancelled changes nothing', async () => {
  await window.runCommand('Connect AI Client');
  await window.quickInput.getByRole('option', { name: 'Codex' }).waitFor();
  await window.screenshot('clients-pick');
  await window.answer('The AI client to connect', 'Codex');
  await previewed();
  await diff().getByText('[mcp_servers.toolgate]').waitFor();
  await window.screenshot('clients-preview');
  await window.page.keyboard.press('Escape');
  await diff().waitFor({ state: 'hidden' });
  expect(read(CODEX)).toBe(CODEX_TEXT);
});

test('a file that changes during the preview is left, and can be tried again', async () => {
  await press('Codex', 'Connect');
  await previewed();
  appendFileSync(pathOf(CODEX), '# Added meanwhile\n');
  await apply('it has changed since the preview');
  const before = `${CODEX_TEXT}# Added meanwhile\n`;
  expect(read(CODEX)).toBe(before);

  await button('Try Again').click();
  await apply('Codex is configured');
  expect(read(CODEX)).toContain(`${before}\n[mcp_servers.toolgate]`);
  await button('Open Backup').click();
  await expect.poll(window.activeText, SOON).toBe(before);
  await window.row('Clients', 'Codex, configured').waitFor();
});

test('that ticks off the step of the walkthrough', async () => {
  await window.runCommand('Get Started');
  const box = window.page.locator('[data-done-step-id$="#connect"]');
  await expect.poll(() => box.getAttribute('aria-checked'), SOON).toBe('true');
  await window.execute('workbench.action.closeAllEditors');
});

test('a file that does not parse is left, with the cause and an entry to paste', async () => {
  write(CLAUDE, '{\n  "theme": "dark"\n  "tips": 1\n}');
  await choose('Claude Code');
  await window.notification('line 3: comma expected').waitFor();
  await button('Copy Entry').click();
  await expect.poll(window.clipboard, SOON).toContain('"type": "stdio"');
  expect(read(CLAUDE)).not.toContain('toolgate');
  await window.row('Clients', 'Claude Code, settings unreadable').waitFor();

  write(CLAUDE, '{\n  "theme": "dark"\n}');
  await choose('Claude Code');
  await apply('Claude Code is configured');
});

test('Codex makes a call, and shows as connected until it exits', async () => {
  const codex = await clients.codex();
  const result = await codex.call('http_request', { url: `${service.url}/codex` });
  expect(result.structuredContent).toMatchObject({ status: 200 });
  expect(service.requests).toContain('/codex');
  await window.row('Clients', 'Codex, connected').waitFor();
  await window.execute('notifications.clearAll');
  await window.row('Audit Log', 'http_request, codex').waitFor();
  await window.screenshot('clients-connected');
  await codex.close();
  await window.row('Clients', 'Codex, configured').waitFor();
});

test("the editor's own agent shows as connected, and another client under its own name", async () => {
  await callThroughEditor(window, 'http_request', { url: service.url });
  await window.row('Clients', 'This editor, connected').waitFor();
  const agent = await connectAgent(editor, await copyEntry(window), 'my-agent');
  await window.row('Clients', 'my-agent, connected').waitFor();
  await agent.close();
  await expect.poll(() => window.rows('Clients'), SOON).not.toContain('my-agent, connected');
});

test('Gemini CLI connects, and disconnecting leaves the rest of its file', async () => {
  await choose('Gemini CLI');
  await apply('Gemini CLI is configured');
  expect(await clients.gemini('mcp', 'list')).toMatch(/toolgate.* Connected/);

  await window.row('Clients', 'Gemini CLI, configured').waitFor();
  await press('Gemini CLI', 'Disconnect');
  await apply('The entry is removed');
  expect(read(GEMINI)).toBe(GEMINI_TEXT.replace('true }', 'true },\r\n\t"mcpServers": {}'));
});

test('the palette disconnects too', async () => {
  await window.runCommand('Disconnect AI Client');
  await window.answer('The AI client to disconnect', 'Codex');
  await apply('Codex keeps the tools');
  expect(read(CODEX)).toBe(`${CODEX_TEXT}# Added meanwhile\n`);
});

test('with the editor closed and the extension gone, Claude Code and the Inspector connect', async () => {
  await editor.uninstall();
  expect(await clients.claude('mcp', 'list')).toMatch(/toolgate.* Connected/);

  const entry = ['--config', pathOf(CLAUDE), '--server', 'toolgate'];
  const call = ['--tool-name', 'http_request', '--tool-arg', `url=${service.url}/inspector`];
  const output = await clients.inspector(...entry, '--method', 'tools/call', ...call);
  expect(output).toContain('Ada');
  expect(service.requests).toContain('/inspector');
  expect((await auditOf(editor.home)).at(-1)?.client).toMatch(/inspector/);
});
