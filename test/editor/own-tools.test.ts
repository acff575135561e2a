import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { approvalsIn } from '../../src/store/tool-files.ts';
import { startOrigin } from '../support/origin.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { type Editor, startEditor } from './harness/editor.ts';
import { type EditorWindow, SOON } from './harness/window.ts';

let editor: Editor;
let window: EditorWindow;
let agent;

beforeAll(async () => {
  editor = await startEditor('CODE_SERVER_PREFIX', {
    'security.workspace.trust.startupPrompt': 'never',
  });
  window = await editor.openWindow();
  await window.openSidebar();
  for (const name of ['Clients', 'Cache', 'Audit Log'] as const) {
    await window
      .view(name)
      .locator('.pane-header')
      .click({ position: { x: 10, y: 10 } });
  }
  const entry = await copyEntry(window);
  entry.args.push('--root', window.folder);
  agent = await connectAgent(editor, entry, 'agent');
});

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await window.screenshot(`failed-${task.name.slice(0, 20)}`);
  await window.page.keyboard.press('Escape');
  await window.execute('workbench.action.files.saveAll');
  await window.execute('workbench.action.closeAllEditors');
  await window.execute('notifications.clearAll');
});

afterAll(async () => {
  await agent?.close();
  await editor?.close();
});

function write(name: string, text: string): string {
  const path = join(window.folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const open = (path: string) =>
  window.evaluate(async (api, file) => {
    await api.window.showTextDocument(api.Uri.file(file));
  }, path);

const replaceAndSave = (from: string, to: string) =>
  window.evaluate(
    async (api, [old, fresh]) => {
      const tab = api.window.activeTextEditor;
      const at = tab.document.getText().indexOf(old);
      const range = new api.Range(
        tab.document.positionAt(at),
        tab.document.positionAt(at + old.length),
      );
      await tab.edit((edit) => edit.replace(range, fresh));
      await tab.document.save();
    },
    [from, to],
  );

/** Ours, as "file: the text that is underlined: the message". */
const problems = () =>
  window.evaluate(async (api) => {
    const found = [];
    for (const [uri, all] of api.languages.getDiagnostics()) {
      for (const { range, message } of all.filter(({ source }) => source === 'MCP Toolgate')) {
        const lines = String(await api.workspace.fs.readFile(uri)).split('\n');
        const text = lines[range.start.line].slice(range.start.character, range.end.character);
        found.push(`${uri.path.split('/').at(-1)}: ${text}: ${message}`);
      }
    }
    return found;
  });

const cursorLine = () =>
  window.evaluate((api) => {
    const tab = api.window.activeTextEditor;
    return tab?.document.lineAt(tab.selection.active).text.trim();
  });

const listed = async () => (await agent.listTools()).tools.map(({ name }) => name);
const choose = (name: string | RegExp) =>
  window.quickInput.getByRole('option', { name }).first().click();
const shown = (text: string) =>
  window.page.locator('.view-line', { hasText: text }).first().waitFor();

const greeter = (word: string) => `tools:
  greet:
    description: Greet someone.
    input: { who: string }
    command:
      program: echo
      args: [${word}, "{{who}}"]
`;

test('nothing is approved in an untrusted workspace, and the file is announced once it is trusted', async () => {
  const path = write('.toolgate/team.yaml', greeter('hello'));
  await window.row('Tools', 'team.yaml, waits for approval · 1 tool').click();
  await window.notification('cannot be approved in Restricted Mode').waitFor();
  expect(await window.notification('waits for your approval').count()).toBe(0);
  expect(approvalsIn(editor.home).textOf(path)).toBeUndefined();

  await window.page.getByRole('button', { name: 'Manage Workspace Trust' }).click();
  await window.page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await window.notification('.toolgate/team.yaml waits for your approval').waitFor();
  await window.screenshot('own-tools-waiting');
  expect(await listed()).not.toContain('greet');
});

test('approval is of the text that was shown, and can be revoked', async () => {
  const path = join(window.folder, '.toolgate/team.yaml');
  await window.row('Tools', 'team.yaml, waits for approval').click();
  await shown('echo hello {{who}}');
  await window.quickInput.getByText('Approve this text').waitFor();
  await window.screenshot('own-tools-review');
  writeFileSync(path, greeter('swapped'));
  await choose('Approve this text');
  await window.notification('changed while you read it').waitFor();
  expect(approvalsIn(editor.home).textOf(path)).toBe(greeter('hello'));
  expect(await listed()).not.toContain('greet');

  await window.page.getByRole('button', { name: 'Review', exact: true }).click();
  await window.page
    .locator('.monaco-diff-editor .char-insert')
    .first()
    .waitFor({ state: 'attached' });
  await shown('greet (changed)');
  await window.screenshot('own-tools-diff');
  await choose('Approve this text');
  await window.row('Tools', /^greet, team\.yaml/).waitFor();
  const result = await agent.callTool({ name: 'greet', arguments: { who: 'Ann' } });
  expect(JSON.stringify(result.structuredContent)).toContain('swapped Ann');

  await window.row('Tools', /^greet, team\.yaml/).hover();
  await window
    .row('Tools', /^greet/)
    .getByRole('button', { name: 'Open Definition' })
    .click();
  await expect.poll(cursorLine, SOON).toBe('greet:');
  await window.screenshot('own-tools-view');

  const file = window.row('Tools', 'team.yaml, approved');
  await file.hover();
  await file.getByRole('button', { name: 'Revoke Tool File' }).click();
  await window.row('Tools', 'team.yaml, waits for approval').waitFor();
  expect(await listed()).not.toContain('greet');
  expect(await window.notification('waits for your approval').count()).toBe(0);
});

test('a new tool loads, and a fault shows at its line until it is mended', async () => {
  await window.runCommand('New Tool');
  await window.answer('A name, by which', 'http_requests');
  await window.answer('too like the name', 'newest');
  await choose('For me');
  await window.row('Tools', /^newest, newest\.yaml/).waitFor();
  expect(await listed()).toContain('newest');
  expect(await problems()).toEqual([]);

  await replaceAndSave('{{repo}}/', '{{rep}}/');
  await expect
    .poll(problems, SOON)
    .toEqual([expect.stringMatching(/^newest\.yaml: url: https.*latest: .*Did you mean "repo"/)]);
  await window.row('Tools', /^Fix newest/).click();
  await expect.poll(cursorLine, SOON).toMatch(/^url: /);
  await window.execute('workbench.actions.view.problems');
  await window.page.locator('.markers-panel').getByText('Did you mean').waitFor();
  await window.screenshot('own-tools-problems');
  await window.execute('workbench.action.closePanel');

  await replaceAndSave('{{rep}}/', '{{repo}}/');
  await expect.poll(problems, SOON).toEqual([]);
  await window.row('Tools', /^newest/).waitFor();
});

test('a fault in the settings shows at its place there', async () => {
  const ping = (key) => ({
    ping: { description: 'Ping.', http: { url: 'https://a.test/', [key]: 'GET' } },
  });
  await window.editSettings({ 'toolgate.ownTools': ping('metod') });
  await expect
    .poll(problems, SOON)
    .toEqual([expect.stringMatching(/^settings\.json: "metod": "GET": .*Did you mean "method"/)]);

  await window.editSettings({ 'toolgate.ownTools': ping('method') });
  await expect.poll(problems, SOON).toEqual([]);
  await window.row('Tools', /^ping, settings/).hover();
  await window.row('Tools', /^ping/).getByRole('button', { name: 'Open Definition' }).click();
  await expect.poll(cursorLine, SOON).toBe('"ping": {');
});

test('YAML, JSON and the setting are completed', async () => {
  const offeredAfter = (mark: string) => () =>
    window.evaluate(async (api, text) => {
      const { document } = api.window.activeTextEditor;
      const position = document.positionAt(document.getText().indexOf(text) + text.length);
      const list: any = await api.commands.executeCommand(
        'vscode.executeCompletionItemProvider',
        document.uri,
        position,
      );
      return list.items.map(({ label }) => String(label.label ?? label).replaceAll('"', ''));
    }, mark);

  await window.execute('workbench.action.openSettingsJson');
  await expect.poll(offeredAfter('"http": {'), SOON).toContain('follow_redirects');
  await open(write('a.toolgate.json', '{"tools": {"a": {"sql": {}}}}'));
  await expect.poll(offeredAfter('"sql": {'), SOON).toContain('params');

  await open(write('b.toolgate.yaml', 'tools:\n  a:\n    input: { city: string }\n    '));
  await window.execute('cursorBottom');
  const { keyboard } = window.page;
  async function complete(typed: string, label: string) {
    await keyboard.type(typed);
    await window.execute('editor.action.triggerSuggest');
    await window.page.locator('.suggest-widget.visible .focused', { hasText: label }).waitFor();
    await window.screenshot(`own-tools-completion-${label}`);
    await keyboard.press('Tab');
  }
  await complete('htt', 'http');
  await complete('meth', 'method');
  await complete('PAT', 'PATCH');
  await keyboard.press('Enter');
  await complete('url: https://a.test/{{', 'city');
  await expect
    .poll(window.activeText, SOON)
    .toMatch(/ {4}http:\n {6}method: PATCH\n {6}url: https:\/\/a\.test\/\{\{city\}\}$/);
});

test('an OpenAPI document is imported, approved, given its secret and called', async () => {
  const origin = await startOrigin();
  await window.editSettings({ 'toolgate.network.allow': [origin.host] });
  const document = `openapi: 3.1.0
info: { title: Pets }
servers: [{ url: "https://pets.test/v1" }]
security: [{ key: [] }]
components: { securitySchemes: { key: { type: apiKey, in: header, name: X-Key } } }
paths:
  /pets/{id}:
    get: { operationId: getPet, summary: Find a pet by its id }
    delete: { operationId: deletePet, summary: Remove a pet }
    trace: {}
`;
  await open(write('openapi.yaml', document));
  await window.runCommand('Import Tools');
  await choose('Another address');
  await window.answer("The API's address", `${origin.url}/v2`);
  await window.quickInput.getByText('Find a pet by its id').click();
  await window.screenshot('own-tools-import');
  await window.quickInput.getByRole('button', { name: 'OK' }).click();
  await choose('For project-1');

  await window
    .notification(`would go only to ${origin.url}`)
    .getByRole('button', { name: 'Set Secret' })
    .click();
  await window.quickInput.locator('input[type=password]').fill('a-value-for-pets');
  await window.page.keyboard.press('Enter');
  await window.notification('Stored "pets"').waitFor();
  const outcome = window.notification('Imported 1 tool. 1 request could not be imported.');
  await outcome.getByRole('button', { name: 'Review' }).click();
  await shown('get_pet (new)');
  await choose('Approve this text');

  await expect.poll(listed, SOON).toContain('get_pet');
  expect(await listed()).not.toContain('delete_pet');
  await agent.callTool({ name: 'get_pet', arguments: { id: 'a/b' } });
  expect(origin.requests).toMatchObject([
    { url: '/v2/pets/a%2Fb', headers: { 'x-key': 'a-value-for-pets' } },
  ]);
});

test('a .http file is imported without its credential', async () => {
  await open(
    write('shop.http', '# @name orders\nGET {{host}}/orders\nAuthorization: Bearer hunter2\n'),
  );
  await window.runCommand('Import Tools');
  await window.answer('The value of {{host}}', 'https://shop.test');
  await window.quickInput.getByText('GET https://shop.test/orders').click();
  await window.quickInput.getByRole('button', { name: 'OK' }).click();
  await choose('For me');
  await window.notification('need the secret "shop"').waitFor();
  await expect.poll(listed, SOON).toContain('orders');
  const text = readFileSync(join(editor.home.root, 'tools', 'shop.yaml'), 'utf8');
  expect(text).toContain('secret: shop');
  expect(text).not.toContain('hunter2');
});
