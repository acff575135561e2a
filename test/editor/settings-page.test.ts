import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { TRACES, VALUE } from '../support/secrets.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { userSettingsPath } from './harness/code-server.ts';
import { startEditor } from './harness/editor.ts';
import { startService } from './harness/service.ts';
import { SOON } from './harness/window.ts';

// One session in one window. Each test leaves the page open, with nothing unsaved.

let service;
let editor;
let window;
let agent;

const RULES = ['GET,HEAD https://wiki.corp.example/api/', 'localhost:3000', '10.20.0.0/16:5432'];

const page = () => window.webview();
const field = (name) => page().getByLabel(name, { exact: true });
const button = (name) => page().getByRole('button', { name, exact: true });
const group = (name) => page().getByRole('group', { name, exact: true });
const unsaved = () => field('Unsaved changes');
const shows = (locator, text) => expect.poll(() => locator.innerText(), SOON).toMatch(text);
const saved = (key) =>
  JSON.parse(readFileSync(userSettingsPath(editor.scratch), 'utf8'))[`toolgate.${key}`];

async function get(path, client = agent) {
  const url = service.url + path;
  return (await client.callTool({ name: 'http_request', arguments: { url } })).content[0].text;
}

async function enter(name, text) {
  await field(name).fill(text);
  await field(name).press('Enter');
}

async function save() {
  await button('Save').click();
  await unsaved().waitFor({ state: 'detached' });
}

/** Replaces some text of settings.json in a tab, whether or not JSON is left. */
async function rewrite(from, to) {
  await window.execute('workbench.action.openSettingsJson');
  await window.evaluate(
    (api, change) => {
      const tab = api.window.activeTextEditor;
      const text = tab.document.getText().replace(change.from, change.to);
      return tab.edit((edit) => edit.replace(new api.Range(0, 0, tab.document.lineCount, 0), text));
    },
    { from, to },
  );
  await window.execute('workbench.action.files.save');
  await window.execute('workbench.action.closeActiveEditor');
}

beforeAll(async () => {
  service = await startService();
  editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.network.allow': RULES,
    'toolgate.network.deny': ['*.prod.example.com'],
  });
  window = await editor.openWindow({
    'toolgate.network.allow': [service.address],
    'toolgate.network.deny': [],
  });
  agent = await connectAgent(editor, await copyEntry(window), 'claude-code');
  await window.execute('workbench.action.closeSidebar');
  await window.runCommand('Open Settings');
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

test("it shows the user's rules, and a workspace's count for nothing", async () => {
  await shows(group('Allow Rules'), /localhost:3000\s+Anything to this machine, port 3000/);
  await shows(group('Deny Rules'), /\*\.prod\.example\.com/);
  expect(await group('Allow Rules').innerText()).not.toContain(service.address);
  expect(await get('/v1/users')).toMatch(/^DENIED/);
});

test('a URL is tested with no connection, and the deciding rule is named', async () => {
  await field('URL to test').fill('https://db.prod.example.com/x');
  await shows(field('Verdict'), /Refused[^]*By the deny rule \*\.prod\.example\.com/);
  await field('URL to test').fill('https://api.example.com');
  await shows(field('Verdict'), /Allowed.*if the name resolves to a public[^]*a private address/);
  await window.screenshot('settings-test');
  await field('URL to test').fill(`${service.url}/v1/users`);
  await shows(field('Verdict'), /Needs approval[^]*loopback/);
  expect(service.requests).toEqual([]);
});

test('a rule is suggested from refusals, previewed, and in force once it is saved', async () => {
  await get('/v1/users');
  await get('/v1/orders/17');
  const rule = `GET ${service.url}/v1`;
  await shows(group('Suggested from Recent Refusals'), /3 calls · claude-code/);
  await window.screenshot('settings-suggestion');
  await button(`Allow ${rule}`).click();
  await shows(unsaved(), /Of 3 recent calls, 3 more would be allowed[^]*\/v1\/orders\/17/);
  await shows(field('Verdict'), /Allowed[^]*By the allow rule GET/);
  await window.page.mouse.move(900, 50);
  await window.screenshot('settings');
  expect(await get('/v1/users')).toMatch(/^DENIED/);

  await save();
  expect(saved('network.allow')).toEqual([...RULES, rule]);
  expect(await get('/v1/users')).toContain('Ada');
});

test('a bad rule is explained and not taken, and a deny rule shows what it would stop', async () => {
  await enter('New deny rule', 'example.com:99999');
  await shows(group('Deny Rules').getByRole('alert'), /the port is not a number from 1 to 65535/);
  expect(await field('New deny rule').getAttribute('aria-invalid')).toBe('true');
  expect(await unsaved().count()).toBe(0);

  await enter('New deny rule', `${service.url}/v1/orders`);
  await shows(unsaved(), /1 would be refused[^]*Refused\s+GET .*\/v1\/orders\/17/);
  await button('Discard').click();
  await unsaved().waitFor({ state: 'detached' });
  expect(saved('network.deny')).toEqual(['*.prod.example.com']);
});

test('an outside edit shows, and is kept when an unsaved change is saved over it', async () => {
  await button('Edit localhost:3000').click();
  await enter('Changed allow rule', 'localhost:3001');
  await shows(unsaved(), /add localhost:3001/);
  const before = saved('network.allow');
  await window.editSettings({ 'toolgate.network.allow': ['outside.test', ...before] });
  await shows(group('Allow Rules'), /outside\.test[^]*localhost:3001/);
  await save();
  expect(saved('network.allow')).toEqual(['outside.test', ...before.with(1, 'localhost:3001')]);
});

test('tools, limits, ports, mode and cache are set from the keyboard', async () => {
  await field('Access to tcp_connect').press('End');
  await enter('Rate limit of http_request', 'fast');
  await shows(group('Access and Rate Limits').getByRole('alert'), /like "10\/s"/);
  await window.screenshot('settings-tools');
  await enter('Rate limit of http_request', '600/min');
  await enter('Host to limit', 'api.github.com');
  await enter('New blocked port', '5432');
  await button('Remove 8080').press('Enter');
  await page().getByRole('combobox', { name: 'Mode' }).press('ArrowDown');
  await page().getByRole('checkbox', { name: 'Keep and reuse' }).press('Space');
  await field('Default Lifetime, in seconds').fill('60');
  await window.page.keyboard.press('Control+s');

  await expect.poll(() => saved('cache.defaultTtl'), SOON).toBe(60);
  await unsaved().waitFor({ state: 'detached' });
  expect(saved('tools')).toEqual({ tcp_connect: 'off' });
  expect(saved('rateLimits')).toEqual({ http_request: '600/min' });
  expect(saved('network.hostRateLimits')).toEqual({ 'api.github.com': '60/min' });
  expect(saved('network.blockedLocalPorts')).toContain(5432);
  expect(saved('network.blockedLocalPorts')).not.toContain(8080);
  expect([saved('network.mode'), saved('cache.enabled')]).toEqual(['allowlistOnly', false]);
  expect((await agent.listTools()).tools.map(({ name }) => name)).not.toContain('tcp_connect');
});

test("a secret's value goes through the password box, and never to the page", async () => {
  await page()
    .locator('body')
    .evaluate(() => {
      globalThis.heard = '';
      addEventListener('message', ({ data }) => (globalThis.heard += JSON.stringify(data)));
    });
  await button('Add Secret…').click();
  await window.answer('A name, by which', 'github');
  await window.answer('The origins that', 'api.github.com');
  await window.answer('How it is sent', 'Bearer');
  await window.quickInput.locator('input[type=password]').fill(VALUE);
  await window.page.keyboard.press('Enter');
  await shows(field('Secret github'), /Value stored · sent as a bearer token/);
  await window.execute('notifications.clearAll');

  await enter('New origin of github', 'uploads.github.com');
  await save();
  await button('Secrets').click();
  await window.screenshot('settings-secrets');
  expect(saved('secrets')).toEqual({
    github: { origins: ['api.github.com', 'uploads.github.com'] },
  });
  const heard = await page()
    .locator('body')
    .evaluate(() => globalThis.heard);
  expect(heard).toContain('Value stored');
  expect(heard).not.toMatch(TRACES);

  await button('Delete github').click();
  await window.page.getByRole('button', { name: 'Delete', exact: true }).click();
  await field('Secret github').waitFor({ state: 'detached' });
});

test('what is half typed outlasts a visit to another tab', async () => {
  await field('New allow rule').fill('half.te');
  await window.execute('workbench.action.files.newUntitledFile');
  await get('/v1/users');
  await window.execute('workbench.action.closeActiveEditor');
  await shows(group('Allow Rules'), /2 calls/);
  expect(await field('New allow rule').inputValue()).toBe('half.te');
  await field('New allow rule').press('Escape');
});

test('closing the tab with unsaved changes says so, and loses none', async () => {
  await enter('New deny rule', 'late.test');
  await unsaved().waitFor();
  await window.execute('workbench.action.closeActiveEditor');
  await window.notification('1 unsaved change').getByRole('button', { name: 'Review' }).click();
  await shows(unsaved(), /add late\.test/);
  expect(saved('network.deny')).not.toContain('late.test');
  await button('Discard').click();
  await unsaved().waitFor({ state: 'detached' });
});

test('a save that the editor refuses says why, and keeps the change', async () => {
  await rewrite('"git.enabled": false,', '"git.enabled": false');
  await enter('New deny rule', 'kept.test');
  await button('Save').click();
  await shows(unsaved().getByRole('alert'), /Not saved.*correct errors/);
  expect(await get('/v1/users')).toContain('Ada');

  await rewrite('"git.enabled": false', '"git.enabled": false,');
  await window.execute('notifications.clearAll');
  await save();
  expect(saved('network.deny')).toContain('kept.test');
});

test('"whitelist" finds the rules in the native settings, where a mistyped one widens nothing', async () => {
  await button('All Settings').click();
  const native = window.page.locator('.settings-editor');
  await native.locator('.setting-item-contents[data-key="toolgate.network.mode"]').waitFor();
  await window.evaluate((api) =>
    api.commands.executeCommand('workbench.action.openSettings', 'whitelist'),
  );
  await native.locator('[data-key="toolgate.network.mode"]').waitFor({ state: 'detached' });
  await native.locator('.setting-item-contents[data-key="toolgate.network.allow"]').waitFor();

  await window.evaluate((api) =>
    api.commands.executeCommand('workbench.action.openSettings', '@id:toolgate.network.deny'),
  );
  const deny = native.locator('.setting-item-contents[data-key="toolgate.network.deny"]');
  await deny.getByRole('button', { name: 'Add Item' }).click();
  await deny.locator('input').fill('GETT example.com');
  await window.page.keyboard.press('Enter');
  await window.notification('toolgate.network.deny[2] ("GETT example.com") is not').waitFor();
  expect(await get('/v1/users')).toMatch(/^CONFIG: .*network\.deny\[2\]/);
  await window.execute('workbench.action.closeActiveEditor');
  await window.execute('notifications.clearAll');

  await window.evaluate((api) =>
    api.commands.executeCommand('toolgate.openSettings', 'network.deny'),
  );
  await shows(group('Deny Rules').getByRole('alert'), /"GETT" is not one of GET/);
  await page().locator('[aria-label="New deny rule"]:focus').waitFor();
  await window.screenshot('settings-invalid');
  await button('Remove GETT example.com').click();
  await save();
  expect(await get('/v1/users')).toContain('Ada');
});

test('a deny rule that lost its quotes, which the editor reads as no rule, stops calls', async () => {
  await rewrite('"*.prod.example.com"', 'prod.example.com');
  await window.notification(/toolgate.network.deny is not valid JSON at line \d+/).waitFor();
  expect(await get('/v1/users')).toMatch(/^DENIED/);

  await rewrite('prod.example.com', '"*.prod.example.com"');
  await expect.poll(() => get('/v1/users'), SOON).toContain('Ada');
});

test("an agent's text stays text, and the page runs no script but its own", async () => {
  const name = '<img src=x><b>bold</b>';
  const other = await connectAgent(editor, await copyEntry(window), name);
  await get('/admin', other);
  await other.close();
  await shows(group('Suggested from Recent Refusals'), name);
  expect(await page().locator('img, b').count()).toBe(0);

  const policy = await page().locator('meta[http-equiv]').getAttribute('content');
  expect(policy).toMatch(/^default-src 'none'; script-src 'nonce-[^']+';/);
  expect(policy).not.toContain('unsafe');
});

test('beside a wide sidebar, nothing needs scrolling sideways', async () => {
  await window.openSidebar();
  await button('Add Secret…').waitFor();
  await window.screenshot('settings-narrow');
  const overflow = await page()
    .locator('.scroller')
    .evaluate((list) => list.scrollWidth - list.clientWidth);
  expect(overflow).toBe(0);
  await window.execute('workbench.action.closeSidebar');
});

test('every control has a name, and the colours follow the theme', async () => {
  const outline = await page().locator('body').ariaSnapshot();
  expect(outline).toContain('textbox "New allow rule"');
  expect(outline).not.toMatch(/- (button|textbox|combobox|checkbox)\b(?! ")/);

  await enter('New deny rule', `${service.url}/v1/orders`);
  await unsaved().waitFor();
  await field('URL to test').fill('https://api.example.com/v1/users');
  await button('Network').click();
  const colours = new Set();
  for (const [theme, kind] of [
    ['Default High Contrast', 'vscode-high-contrast'],
    ['Default Light Modern', 'vscode-light'],
  ]) {
    await window.evaluate(
      (api, name) => api.workspace.getConfiguration().update('workbench.colorTheme', name, true),
      theme,
    );
    await page().locator(`body.${kind}`).waitFor();
    colours.add(await field('New allow rule').evaluate((input) => getComputedStyle(input).color));
    await window.execute('notifications.clearAll');
    await window.screenshot(`settings-${kind}`);
  }
  expect(colours.size).toBe(2);
});

// Last, since the editor may miss this write.
test('a broken file that another program mends counts with all its rules', async () => {
  const path = userSettingsPath(editor.scratch);
  const whole = JSON.parse(readFileSync(path, 'utf8'));
  await rewrite('"toolgate.network.deny"', 'toolgate.network.deny');
  await expect.poll(() => get('/v1/users'), SOON).toMatch(/paused/);

  writeFileSync(path, JSON.stringify({ ...whole, 'toolgate.network.deny': [service.url] }));
  const answers = [];
  const ask = async () => answers[answers.push(await get('/v1/users')) - 1];
  await expect.poll(ask, { ...SOON, interval: 10 }).not.toMatch(/paused/);
  expect(answers.filter((text) => !text.startsWith('DENIED'))).toEqual([]);

  await window.evaluate((api) =>
    api.commands.executeCommand('toolgate.openSettings', 'network.deny'),
  );
  await button(`Remove ${service.url}`).waitFor();
});
