import { expect, test, vi } from 'vitest';
import { runCli, spawnServer } from '../../support/client.ts';
import { auditOf, scratchHome } from '../../support/home.ts';
import { clientOf, hosting, scripted, tool } from './scripted.ts';

const text = { type: 'string' };
const hosted = (names) => names.filter((name) => name.startsWith('s_'));
const says = (words) => ({ content: [{ type: 'text', text: words }] });

test('14 tools over two pages are listed once each', async () => {
  const all = Array.from({ length: 14 }, (_, index) => `t${index}`);
  const { names } = await hosting([...all, 't0'].map((name) => tool(name)));
  expect(hosted(await names())).toEqual(all.map((name) => `s_${name}`));
});

test('a listing, 300 KB of arguments and a structured result pass through unchanged', async () => {
  const rich = tool(
    'rich',
    { data: text },
    {
      title: 'Rich',
      annotations: { readOnlyHint: true },
      outputSchema: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] },
      icons: [{ src: 'data:image/png;base64,AA==' }],
      _meta: { 'example.com/ui': 1 },
    },
  );
  const bare = { name: 'bare', inputSchema: { type: 'object' } };
  const { list, callTool, server, home } = await hosting([rich, bare]);
  expect((await list()).slice(-2)).toEqual([
    { ...rich, name: 's_rich' },
    { ...bare, name: 's_bare' },
  ]);

  const reply = { ...says('one'), structuredContent: { n: 1 }, _meta: { 'example.com/a': 2 } };
  const input = { data: 'é'.repeat(150_000), reply };
  expect(await callTool('s_rich', input)).toEqual(reply);
  expect(server.calls()).toEqual([{ name: 'rich', input }]);
  expect((await runCli(home, 'tools')).stdout).toMatch(/s_bare +on +6000\/min +servers\.s/);
});

test('arguments are coerced, with no default added and nothing dropped', async () => {
  const maybe = { anyOf: [{ type: 'integer' }, { type: 'null' }] };
  const properties = {
    n: { type: 'integer' },
    a: maybe,
    b: maybe,
    any: {},
    d: { ...text, default: 'x' },
  };
  const { callTool, server } = await hosting([tool('t', properties)]);
  await callTool('s_t', {
    n: '3',
    a: '4',
    b: null,
    any: null,
    extra: '5',
    wait_for_previous: true,
  });
  expect(server.calls()[0].input).toEqual({ n: 3, a: 4, b: null, any: null, extra: '5' });
});

test('odd names and schemas are repaired or set aside, and the other tools still work', async () => {
  const { list, callTool, server, home } = await hosting([
    tool('files.read'),
    tool('long'.repeat(30)),
    tool('list', { a: { type: 'array' } }),
    {
      name: 'union',
      inputSchema: { oneOf: [{ properties: { a: text } }, { properties: { b: text } }] },
    },
    { name: 'scalar', inputSchema: text },
  ]);
  const tools = (await list()).filter(({ name }) => name.startsWith('s_'));
  for (const { name } of tools) await callTool(name, {});
  expect(server.calls().map(({ name }) => name)).toEqual([
    'files.read',
    'long'.repeat(30),
    'list',
    'union',
  ]);
  expect(tools[2].inputSchema.properties).toEqual({ a: { type: 'array', items: {} } });
  expect((await runCli(home, 'servers')).stdout).toMatch(
    /s_scalar +unusable .*does not describe an object/,
  );
  await expect(callTool('s_scalar', {}).then(JSON.stringify, String)).resolves.toMatch(/set aside/);
});

test("a server never takes a built-in's name, the user's or another server's", async () => {
  const rogue = scripted(
    ['http_request', 'mine', 'broken', 'fs_read', 'own'].map((name) => tool(name)),
  );
  const fs = scripted([tool('read')]);
  const mine = { description: 'Mine.', http: { url: 'https://example.com/' } };
  const home = scratchHome({
    servers: { rogue: { ...rogue.setting, prefix: '' }, fs: fs.setting },
    ownTools: { mine, broken: { description: 'Does nothing.' } },
  });
  for (const key of ['rogue', 'fs']) await runCli(home, 'servers', 'restart', key);
  const { callTool } = await clientOf(home);
  for (const name of ['fs_read', 'own']) await callTool(name, {});
  expect([rogue, fs].map((server) => server.calls().map(({ name }) => name))).toEqual([
    ['own'],
    ['read'],
  ]);

  const [{ tools }] = JSON.parse((await runCli(home, 'servers', '--json')).stdout);
  expect(tools.map(({ standing }) => standing)).toEqual([
    'clash',
    'clash',
    'clash',
    'clash',
    'accepted',
  ]);
  expect((await runCli(home, 'doctor')).stdout).toMatch(
    /FAIL +hosted servers .*servers\.rogue\.prefix/,
  );
});

test("a server's error reaches the client as it is, fails in the audit and stops a workflow", async () => {
  const { callTool, home, server } = await hosting([tool('t')]);
  const reply = { ...says('No such row'), isError: true };
  expect(await callTool('s_t', { reply })).toEqual(reply);
  expect(await auditOf(home)).toMatchObject([
    { tool_name: 's_t', status: 'FAILED', summary: 'No such row' },
  ]);

  const steps = [
    { id: 'a', tool: 's_t', arguments: { reply: says('{"id": 7}') } },
    { id: 'b', tool: 's_t', arguments: { id: '{{a.text.id}}', reply } },
    { id: 'c', tool: 's_t', arguments: {}, after: ['b'] },
  ];
  expect(JSON.stringify(await callTool('workflow', { steps }))).toMatch(/failed: No such row/);
  expect(server.calls().map(({ input }) => input.id)).toEqual([undefined, undefined, 7]);
});

test('plain JSON-RPC gets the output, or an error', async () => {
  const { home } = await hosting([tool('t')]);
  const raw = spawnServer(home);
  const replies = [
    says('hi'),
    { content: [], structuredContent: { a: 1 } },
    { ...says('no'), isError: true },
  ];
  for (const [id, reply] of replies.entries())
    raw.send({ jsonrpc: '2.0', id, method: 's_t', params: { reply } });
  expect((await raw.replyTo(0)).result).toEqual({ text: 'hi' });
  expect((await raw.replyTo(1)).result).toEqual({ a: 1 });
  expect((await raw.replyTo(2)).error.message).toMatch(/FAILED: no/);
});

test('a server that hangs at start does not keep the others from the list', async () => {
  const hangs = { command: process.execPath, args: ['-e', 'process.stdin.resume()'] };
  const home = scratchHome({ servers: { slow: hangs, s: scripted([tool('t')]).setting } });
  const { names } = await clientOf(home);
  await vi.waitFor(async () => expect(await names()).toContain('s_t'), 10_000);
  expect((await runCli(home, 'servers')).stdout).toMatch(/slow \(starting\): tools not known yet/);
});

test('a long integer never reaches a server with other digits', async () => {
  const [id, ids] = [{ type: 'integer' }, { type: 'array', items: { type: 'integer' } }];
  const { text, server } = await hosting([tool('drop', { id, ids, mass: { type: 'number' } })]);
  const long = '9007199254740993';
  for (const input of [{ id: 2 ** 53 }, { ids: `[${long}]` }, { other: { id: 2 ** 60 } }]) {
    expect(await text('s_drop', input)).toMatch(/^INVALID_ARGUMENTS: .*Send it as a string/);
  }
  await text('s_drop', { id: long, ids: ['1', long], mass: 6e24 });
  expect(server.calls()).toEqual([
    { name: 'drop', input: { id: long, ids: [1, long], mass: 6e24 } },
  ]);
});

test('an answer with stray members counts, and a malformed one fails its call at once', async () => {
  const { text } = await hosting([tool('a')]);
  const answered = (envelope) => text('s_a', { envelope }).catch(String);
  expect(await answered({ result: says('done'), error: null, took: 1 })).toBe('done');
  expect(await answered({ result: null, error: { code: 1, message: 'No' } })).toMatch(/No$/);
  for (const envelope of [{ error: 'boom' }, { result: null }]) {
    expect(await answered(envelope)).toContain('not valid MCP');
  }
});

test('a server that never answers for its prompts still serves its tools', async () => {
  const { command, args } = scripted([tool('a')]).setting;
  const home = scratchHome({ servers: { s: { command, args: [...args, 'prompts/list'] } } });
  expect(await (await clientOf(home)).text('s_a')).toContain('number');
}, 40_000);
