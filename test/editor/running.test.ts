import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { startEditor } from './harness/editor.ts';
import { startService } from './harness/service.ts';
import { SOON } from './harness/window.ts';

const TOKEN = 'Bearer very-secret-1';
const ORDER =
  '{"id":9007199254740993,"status":"shipped","customer":{"name":"Ada","tier":"gold"},' +
  '"items":[{"sku":"KB-104","quantity":1,"price":89.00},{"sku":"MS-220","quantity":2,"price":24.50}]}';
const PAGES = {
  '/orders/latest': ['application/json', ORDER],
  '/page': ['text/html', '<html><body><h1>Guide</h1></body></html>'],
  '/feed': ['application/atom+xml', '<feed><title>News</title></feed>'],
  '/long': ['application/json', JSON.stringify(Array.from({ length: 20_000 }, (_, n) => ({ n })))],
  '/huge': ['text/plain', `${'a line of a log\n'.repeat(600_000)}the end`],
};

const received = [];
const abandoned = [];
const api = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const body = await text(request);
  received.push({ method, url, headers, body });
  if (url === '/hang') return void response.on('close', () => abandoned.push(url));
  const [type, content] = PAGES[url.split('?')[0]] ?? ['application/json', body];
  response.writeHead(method === 'POST' ? 201 : 200, {
    'content-type': type,
    'cache-control': 'max-age=600',
  });
  response.end(content);
});

let base;
let editor;
let window;

const form = () => window.webview();
const field = (name) => form().getByLabel(name, { exact: true });
const button = (name) => form().getByRole('button', { name, exact: true });
const lens = (words) => window.page.locator('.codelens-decoration a', { hasText: words });
const open = (tool, args) =>
  window.evaluate((vscode, given) => vscode.commands.executeCommand('toolgate.runTool', given), {
    tool,
    arguments: args,
  });
const result = () =>
  window.evaluate((vscode) => {
    const shown = vscode.window.visibleTextEditors.map(({ document }) => document);
    const document = shown.find(({ uri }) => uri.scheme === 'toolgate-result');
    return { language: document?.languageId, end: document?.getText().slice(-400) };
  });

async function runInForm(args) {
  await open('http_request', args);
  await expect.poll(() => field('url').inputValue(), SOON).toBe(args.url);
  await button('Run').click();
}

const select = (content) =>
  window.evaluate(async (vscode, content) => {
    const document = await vscode.workspace.openTextDocument({ content, language: 'plaintext' });
    const selection = new vscode.Range(0, 0, document.lineCount, 0);
    await vscode.window.showTextDocument(document, { selection, viewColumn: 1 });
  }, content);

beforeAll(async () => {
  await once(api.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${api.address().port}`;
  base = `http://${address}`;
  editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.network.allow': [address],
    'toolgate.approvals.waitSeconds': 45,
    'editor.minimap.enabled': false,
    'breadcrumbs.enabled': false,
  });
  window = await editor.openWindow();
  await window.page.setViewportSize({ width: 1440, height: 900 });
  await window.page.locator('.activitybar').getByRole('tab', { name: 'MCP Toolgate' }).click();
});

beforeEach(async ({ task, onTestFailed }) => {
  onTestFailed(async () => void (await window.screenshot(`failed ${task.name}`)));
  await window.execute('notifications.clearAll');
  received.length = 0;
});

afterAll(async () => {
  await editor?.close();
  api.close().closeAllConnections();
});

test("a tool's row opens its form, which is checked and run from the keyboard", async () => {
  const row = window.row('Tools', 'tcp_connect');
  await row.hover();
  await row.getByRole('button', { name: 'Run Tool' }).click();
  await form().locator('[aria-label=host]:focus').waitFor();
  await window.page.keyboard.type('127.0.0.1');
  await window.page.keyboard.press('Control+Enter');
  await form().getByRole('alert').getByText('port is required').waitFor();
  await form().locator('[aria-label=port]:focus').waitFor();
  await window.screenshot('run-form');

  await window.page.keyboard.type(String(api.address().port));
  await window.page.keyboard.press('Control+Enter');
  await lens(/SUCCESS/).waitFor();
  expect(await result()).toEqual({ language: 'json', end: expect.stringContaining('"attempts"') });
});

test('a result opens beside the form, with its status, timing and cache outcome', async () => {
  await field('Tool').selectOption('http_request');
  await field('url').fill(`${base}/orders/latest`);
  await button('Add to headers').click();
  await form().locator('[aria-label="Name 1 in headers"]:focus').fill('Accept');
  await field('headers.Accept').fill('application/json');
  await button('Run').click();
  await lens(/200.OK.+\d.m?s.+cache.miss/).waitFor();
  await button('Run').click();
  await lens(/cache.hit/).waitFor();
  expect(received).toMatchObject([{ headers: { accept: 'application/json' } }]);
  await window.page.locator('.statusbar-item', { hasText: /200 OK.*cache hit/ }).waitFor();
  expect((await result()).end).toContain('"id": 9007199254740993');
  await window.page.mouse.move(1100, 700);
  await window.screenshot('run-tool');

  await field('Tool').selectOption('tcp_connect');
  expect(await field('host').inputValue()).toBe('127.0.0.1');
});

test('the form takes the colours of each theme', async () => {
  await field('Tool').selectOption('http_request');
  const backgrounds = new Set();
  for (const [theme, kind] of [
    ['Default Light Modern', 'light'],
    ['Default High Contrast', 'high-contrast'],
    ['Default Dark Modern', 'dark'],
  ]) {
    await window.evaluate(
      (vscode, name) =>
        vscode.workspace.getConfiguration().update('workbench.colorTheme', name, true),
      theme,
    );
    await form().locator(`body.vscode-${kind}`).waitFor();
    backgrounds.add(await field('url').evaluate((box) => getComputedStyle(box).backgroundColor));
    await window.screenshot(`run-${kind}`);
  }
  expect(backgrounds.size).toBe(3);
});

test('given arguments are shown and not sent, and JSON keeps every digit', async () => {
  await open('http_request', {
    url: `${base}/orders`,
    method: 'POST',
    headers: { Authorization: TOKEN },
  });
  await field('headers.Authorization').waitFor();
  await button('Edit body as JSON').click();
  await field('body').fill('{"id": 9007199254740993}');
  await form().getByText('body is sent as text, to keep every digit').waitFor();
  expect(received).toEqual([]);

  await button('Run').click();
  await lens(/201.Created/).waitFor();
  expect(received).toMatchObject([
    { body: '{"id":9007199254740993}', headers: { authorization: TOKEN } },
  ]);
});

test('the history fills the form in again, and asks for the credential that it did not keep', async () => {
  await form().getByRole('region', { name: 'History' }).getByRole('listitem').first().click();
  await form().getByRole('alert').getByText('headers.Authorization holds [redacted]').waitFor();
  await button('Run').click();
  await form().locator('[aria-label="headers.Authorization"]:focus').fill('Bearer another-one-2');
  expect(received).toEqual([]);
  await button('Run').click();
  await expect.poll(() => received, SOON).toMatchObject([{ body: '{"id":9007199254740993}' }]);
});

test.each([
  ['/page', {}, 'markdown', '# Guide'],
  ['/page', { format: 'raw' }, 'html', '<h1>Guide</h1>'],
  ['/feed', {}, 'xml', '<title>News</title>'],
  ['/long', {}, 'json', '"n": 19999'],
])('%s with %j opens whole, as %s', async (path, more, language, end) => {
  await runInForm({ url: `${base}${path}?${language}`, ...more });
  await expect.poll(result, SOON).toEqual({ language, end: expect.stringContaining(end) });
});

test('a result too long for a tab can be saved whole', async () => {
  await runInForm({ url: `${base}/huge` });
  const notice = window.notification('The first 8 MB of 9.2 MB');
  await notice.getByRole('button', { name: 'Save All' }).click();
  const file = join(window.folder, 'result.txt');
  await expect
    .poll(() => window.quickInput.locator('input[type=text]').inputValue(), SOON)
    .toBe(file);
  await window.quickInput.getByRole('button', { name: 'OK' }).click();
  await expect.poll(() => readdirSync(window.folder), SOON).toContain('result.txt');
  await expect.poll(() => readFileSync(file, 'utf8') === PAGES['/huge'][1], SOON).toBe(true);
});

test('a workflow is put together from its fields, and run', async () => {
  await open('workflow');
  await button('Add to steps').click();
  await field('steps[0].id').fill('feed');
  await field('steps[0].tool').fill('http_request');
  await button('Add to steps[0].arguments').click();
  await field('Name 1 in steps[0].arguments').fill('url');
  await field('steps[0].arguments.url').fill(`${base}/feed?workflow`);
  await button('Run').click();
  await expect.poll(result, SOON).toEqual({ language: 'xml', end: PAGES['/feed'][1] });
  expect(received).toMatchObject([{ url: '/feed?workflow' }]);
});

test('cancelling ends the request at the origin', async () => {
  await runInForm({ url: `${base}/hang` });
  await expect.poll(() => received, SOON).toHaveLength(1);
  await button('Cancel').click();
  await expect.poll(() => abandoned, SOON).toEqual(['/hang']);
  await form().getByRole('status').getByText('Cancelled').waitFor();
});

test('a call that waits for approval says so, and a refusal is shown as text', async ({
  onTestFinished,
}) => {
  const other = await startService();
  onTestFinished(() => void other.close());
  await runInForm({ url: `${other.url}/` });
  await form().getByRole('status').getByText('Waiting for approval').waitFor();
  await window.notification(/Running http_request.*Waiting for approval/).waitFor();
  await window.screenshot('run-waiting');
  await window.page.locator('.notification-toast').getByRole('button', { name: 'Deny' }).click();
  await form().getByRole('alert').getByText('DENIED').waitFor();
  expect(other.requests).toEqual([]);

  await open('<img src=x>', {});
  await form().getByText('no tool named <img src=x>').waitFor();
  expect(await form().locator('img').count()).toBe(0);
});

test('a selected URL is requested from the context menu', async () => {
  await select(`${base}/page?selected`);
  await window.page
    .locator('.view-line', { hasText: '?selected' })
    .click({ button: 'right', position: { x: 40, y: 8 } });
  await window.page.getByRole('menuitem', { name: 'Run Selected URL' }).click({ delay: 500 });
  await expect.poll(result, SOON).toMatchObject({ language: 'markdown' });
  expect(received).toMatchObject([{ method: 'GET', url: '/page?selected' }]);
});

test('a curl command that writes opens in the form, with what was left out', async () => {
  await select(
    `curl -k '${base}/orders' \\\n  -H "X-Key: $API_KEY" \\\n  --json '{"sku": "KB-104"}'`,
  );
  await window.runCommand('Run Selected URL or curl Command');
  await form().getByText('-k is left out: certificates are always checked').waitFor();
  await form().getByRole('alert').getByText('holds $API_KEY').waitFor();
  await window.screenshot('run-curl');
  await form().getByLabel('Send placeholders as they are').click();
  await form().getByText('holds $API_KEY').waitFor({ state: 'detached' });
  await field('headers.X-Key').fill('k-1');
  await button('Run').click();
  await expect
    .poll(() => received, SOON)
    .toMatchObject([{ method: 'POST', body: '{"sku": "KB-104"}', headers: { 'x-key': 'k-1' } }]);
});

test('a curl command that names a file is refused', async () => {
  await select(`curl ${base}/orders -d @order.json`);
  await window.runCommand('Run Selected URL or curl Command');
  await window.notification('names the file order.json, which is never read').waitFor();
  expect(received).toEqual([]);
});

test('the history outlasts its tab, until it is cleared', async () => {
  await window.page.getByRole('tab', { name: 'Run Tool' }).click({ button: 'middle' });
  await window.runCommand('Run Tool');
  const runs = form().getByRole('region', { name: 'History' }).getByRole('listitem');
  await runs.getByText('Cancelled').waitFor();
  await window.execute('workbench.action.toggleEditorWidths');
  await window.screenshot('run-history');
  await button('Clear history').click();
  await expect.poll(() => runs.count(), SOON).toBe(0);
});

test("a form is made for another server's schema, with lists, nesting and references", async () => {
  const inputSchema = {
    type: 'object',
    required: ['title'],
    properties: {
      title: { type: 'string', description: '<b>Shown</b> as [text](command:x).' },
      labels: { type: 'array', items: { enum: ['bug', 'idea'] } },
      owner: { anyOf: [{ $ref: '#/$defs/person' }, { type: 'null' }] },
      watchers: { type: 'array', items: { $ref: '#/$defs/person' } },
      range: { type: 'array', prefixItems: [{ type: 'number' }, { type: 'number' }] },
    },
    $defs: {
      person: { properties: { age: { type: 'integer' }, boss: { $ref: '#/$defs/person' } } },
    },
  };
  const tools = [
    { name: 'file_issue', description: 'Files an issue.', enabled: true, inputSchema },
  ];
  const state = { tools, prefill: { serial: -1 }, running: [], history: [] };
  // No built-in tool has such a schema, so the page is told of one as the extension would tell it.
  await field('Tool').evaluate(
    (_element, data) => dispatchEvent(new MessageEvent('message', { data })),
    { kind: 'state', state },
  );

  await form().getByText('<b>Shown</b> as [text](command:x).').waitFor();
  await field('title').fill('Slow start');
  for (const [index, label] of ['idea', 'bug'].entries()) {
    await button('Add to labels').click();
    await field(`labels[${index}]`).selectOption(label);
  }
  await button('Remove labels[0]').click();
  await form().locator('button:focus', { hasText: 'Add to labels' }).waitFor();
  await button('Set owner').click();
  await button('Set owner.boss').click();
  await field('owner.boss.age').fill('52');
  await button('Add to watchers').click();
  await field('watchers[0].age').fill('30');
  await field('range').fill('[1, 2]');
  await window.screenshot('run-nested');

  await button('Edit arguments as JSON').click();
  expect(JSON.parse(await field('arguments').inputValue())).toEqual({
    title: 'Slow start',
    labels: ['bug'],
    owner: { boss: { age: 52 } },
    watchers: [{ age: 30 }],
    range: [1, 2],
  });
});
