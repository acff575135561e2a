import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { approvalsIn } from '../../../src/store/tool-files.ts';
import { connect } from '../../support/client.ts';
import { allowing, startEngine } from '../../support/engine.ts';
import { scratchDirectory, scratchHome } from '../../support/home.ts';
import { startOrigin } from '../../support/origin.ts';

const yamlFor = (url) => `tools:
  greet:
    description: Grüßt.
    input:
      who: { type: string }
    http:
      url: ${url}/{{who}}
      query:
        to: {{who}}
`;

async function startWithFile(name, content, settings = {}) {
  const origin = await startOrigin();
  const file = join(scratchDirectory(), name);
  writeFileSync(file, content(origin.url));
  return { origin, file, ...startEngine({ ...allowing(origin), toolFiles: [file], ...settings }) };
}

test.each([
  ['YAML with an unquoted slot', 'a.yaml', yamlFor],
  ['CRLF and a BOM', 'a.yml', (url) => `\ufeff${yamlFor(url).replaceAll('\n', '\r\n')}`],
  ['UTF-16', 'a.YAML', (url) => Buffer.from(`\ufeff${yamlFor(url)}`, 'utf16le')],
  [
    'YAML anchors',
    'a.yaml',
    (url) =>
      `x-http: &http { url: "${url}/{{who}}" }\n${yamlFor(url).replace(/url: .*/, '<<: *http')}`,
  ],
  [
    'JSON with comments',
    'a.json',
    (url) => `// Ours\n{"tools": {"greet": {"description": "Grüßt.", "input": {"who": {}},
      "http": {"url": "${url}/{{who}}?to={{who}}"},}}}`,
  ],
])('a file loads: %s', async (_what, name, content) => {
  const { call, engine, origin } = await startWithFile(name, content);
  await call('greet', { who: 'a b' });
  expect(origin.requests[0].url).toBe('/a%20b?to=a%20b');
  expect((await engine.list()).at(-1).description).toBe('Grüßt.');
});

test.each([
  [
    'a.yaml',
    yamlFor('https://a.test').replace('query', 'qeury'),
    8,
    7,
    'greet.http.qeury is not known',
  ],
  [
    'a.yaml',
    'tools:\n  a:\n    url: {{b}}/c\n',
    3,
    15,
    'Put quotes round a text that starts with {{',
  ],
  ['a.yaml', 'tools:\n  a: {}\n  a: {}\n', 3, 3, 'is not valid YAML: Map keys must be unique'],
  ['a.yaml', '\ngreet:\n  description: x\n', 2, 1, 'must hold "tools"'],
  ['a.json', '{"tools": {\n  "a": {"http": {}}}}', 2, 3, 'a.description is required'],
  ['a.json', '{"tools": {\n  "a" {}}}', 2, 7, 'is not valid JSON: colon expected'],
])('a fault in %s has its place: %j', async (name, text, line, column, message) => {
  const { engine, file } = await startWithFile(name, () => text);
  expect((await engine.status()).ownTools.faults).toMatchObject([
    { file, line, column, message: expect.stringContaining(message) },
  ]);
});

test('YAML sends what only looks like a number as it is written', async () => {
  const http = (url) =>
    `{ method: POST, url: "${url}", query: { zip: 01234, v: 1.10, id: 9007199254740993 }, body: { zip: 01234, price: 1.50 } }`;
  const { call, origin } = await startWithFile(
    'a.yaml',
    (url) => `tools: { send: { description: x, http: ${http(url)} } }`,
  );
  await call('send', {});
  expect(origin.requests).toMatchObject([
    { url: '/?zip=01234&v=1.10&id=9007199254740993', body: '{"zip":"01234","price":1.5}' },
  ]);
});

test('a file that goes does not stop other calls, though the settings name its tool', async () => {
  const settings = { rateLimits: { greet: '5/s' } };
  const { engine, file, http, origin } = await startWithFile('a.yaml', yamlFor, settings);
  rmSync(file);
  expect((await engine.status()).ownTools.faults[0].message).toContain('it does not exist');
  expect((await http(origin.url)).status).toBe(200);
});

test("a misspelt built-in tool's name is still refused", async () => {
  const { call } = await startWithFile('a.yaml', yamlFor, { tools: { http_reqest: 'off' } });
  await expect(call('greet', { who: 'a' })).rejects.toThrow('Did you mean "http_request"?');
});

test('a tool is refused while the settings have a switch for nearly its name', async () => {
  const { call, origin } = await startWithFile('a.yaml', yamlFor, { tools: { gret: 'off' } });
  await expect(call('greet', { who: 'a' })).rejects.toThrow('tools.gret names no tool');
  expect(origin.requests).toEqual([]);
});

test('a running client hears of a saved file, and can call its tool', async () => {
  const origin = await startOrigin();
  const folder = scratchDirectory();
  const { client, call } = await connect(scratchHome({ ...allowing(origin), toolFiles: [folder] }));
  let changes = 0;
  client.setNotificationHandler('notifications/tools/list_changed', () => void changes++);

  writeFileSync(join(folder, 'a.yaml'), yamlFor(origin.url));
  await expect.poll(() => changes, { timeout: 10_000 }).toBe(1);
  expect((await client.listTools()).tools.at(-1).name).toBe('greet');
  expect((await call('greet', { who: 'a' })).body).toBe('ok');

  writeFileSync(join(folder, 'a.yaml'), yamlFor(`${origin.url}/v2`));
  await call('greet', { who: 'a' });
  expect(origin.requests[1].url).toBe('/v2/a?to=a');
});

describe("a repository's file", () => {
  async function startInRepository(settings = {}) {
    const origin = await startOrigin();
    const root = scratchDirectory();
    const file = join(root, '.toolgate', 'tools.yaml');
    mkdirSync(join(root, '.toolgate'));
    writeFileSync(file, yamlFor(origin.url));
    const started = startEngine({ ...allowing(origin), ...settings }, { roots: [root] });
    const approvals = approvalsIn(started.home);
    const approve = () => approvals.approve(file, readFileSync(file, 'utf8'));
    return { ...started, origin, file, approvals, approve };
  }

  test('runs only while that exact text is approved', async () => {
    const { call, engine, file, origin, approve, approvals } = await startInRepository();
    const refusal = () => call('greet', { who: 'a' }).catch(String);
    expect(await refusal()).toContain(`The user has not approved the tools in ${file}.`);
    expect((await engine.status()).ownTools.files).toMatchObject([
      { path: file, approved: false, tools: ['greet'] },
    ]);

    approve();
    await call('greet', { who: 'a' });

    writeFileSync(file, yamlFor(origin.url).replace('to:', 'by:'));
    expect(await refusal()).toContain('There is no tool "greet"');
    approve();
    await call('greet', { who: 'a' });
    approvals.revoke(file);
    expect(await refusal()).toContain('There is no tool "greet"');
    expect(origin.requests.map(({ url }) => url)).toEqual(['/a?to=a', '/a?by=a']);
  });

  test("cannot take the name of the user's tool", async () => {
    const greet = { description: 'Mine.', http: { url: 'https://api.test/' } };
    const { engine, approve } = await startInRepository({ ownTools: { greet } });
    approve();
    expect((await engine.list()).at(-1).description).toBe('Mine.');
    expect((await engine.status()).ownTools.faults[0].message).toBe(
      'greet is already defined in the settings.',
    );
  });
});
