import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { runCli } from '../support/client.ts';
import { auditOf, configure, scratchDirectory, scratchHome } from '../support/home.ts';
import { connectHosting, FIXTURE, fixture, logOf } from '../support/hosting.ts';
import { eventually } from '../support/service.ts';

const ASKABLE = { elicitation: { form: {} }, sampling: {}, roots: {} };
const PAIRS = ['old', 'new'].flatMap((client) =>
  ['old', 'new'].map((server) => ({ client, server })),
);

async function host({ client, server }, { setting = {}, config = {}, ...options } = {}) {
  const fx = fixture('--era', server);
  const servers = { fx: { ...fx.entry, ...setting } };
  const home = scratchHome({ servers, ...config });
  const user = await connectHosting(home, { era: client, ...options });
  await (options.args?.includes('--profile')
    ? runCli(home, 'servers', 'restart', 'fx')
    : user.start());
  return { ...user, fx, home, servers };
}

describe.each(PAIRS)('a client of the $client era and a server of the $server era', (eras) => {
  const isNew = eras.client === 'new';

  test('tools, their listings and their results pass unchanged', async () => {
    const { client, names, about, say, fx } = await host(eras);
    const all = await names();
    expect([all.length, new Set(all).size]).toEqual([14, 14]);
    expect((await client.listTools()).tools.find(({ name }) => name === 'fx_echo')).toEqual({
      name: 'fx_echo',
      title: 'Echo',
      description: 'The echo fixture.',
      inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
      outputSchema: { type: 'object', properties: { text: { type: 'string' } } },
      annotations: { readOnlyHint: true, title: 'Echo' },
      _meta: { 'fixture/listed': true },
    });

    const input = { text: 'naïve 😀', more: [1, null] };
    const { _meta, ...result } = await client.callTool({ name: 'fx_echo', arguments: input });
    expect(result).toEqual({
      content: [
        { type: 'text', text: 'echoed', annotations: { audience: ['user'], priority: 0.5 } },
      ],
      structuredContent: input,
    });
    const { 'io.modelcontextprotocol/serverInfo': signed, ...meta } = _meta;
    expect([meta, signed?.name]).toEqual([
      { 'fixture/called': true },
      isNew ? 'toolgate' : undefined,
    ]);

    await expect(say('fx_fail')).rejects.toThrow(/^It went wrong.$/);
    await expect(say('fx_refuse')).rejects.toMatchObject({
      code: -32050,
      data: { why: 'fixture' },
    });
    expect(await about()).toMatchObject({ era: eras.server });
    expect(fx.pids()).toHaveLength(1);
  });

  test('prompts, resources, templates and completions pass, and are audited', async () => {
    const { client, home } = await host(eras);
    const { prompts } = await client.listPrompts();
    expect(prompts.map(({ name }) => name)).toEqual(['fx_greet', 'fx_curious']);
    const { messages } = await client.getPrompt({ name: 'fx_greet', arguments: { name: 'Ada' } });
    expect(messages[0].content.text).toBe('Greet Ada');

    expect((await client.listResources()).resources).toMatchObject([{ uri: 'note://first' }]);
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    expect((await client.readResource({ uri: 'note://by-id/7' })).contents).toEqual([
      { uri: 'note://by-id/7', text: 'Note 7' },
    ]);
    await expect(client.readResource({ uri: 'note://none' })).rejects.toMatchObject({
      code: -32602,
    });
    await expect(client.getPrompt({ name: 'greet' })).rejects.toMatchObject({ code: -32602 });

    const complete = async (ref) =>
      (await client.complete({ ref, argument: { name: 'name', value: 'A' } })).completion.values;
    expect(await complete({ type: 'ref/prompt', name: 'fx_greet' })).toEqual(['greet A']);
    expect(await complete({ type: 'ref/resource', uri: uriTemplate })).toEqual([
      `${uriTemplate} A`,
    ]);

    expect((await auditOf(home)).slice(0, 3)).toMatchObject([
      { tool_name: 'prompts/get', status: 'OK', arguments: { name: 'fx_greet' } },
      { tool_name: 'resources/read', status: 'OK', arguments: { uri: 'note://by-id/7' } },
      { tool_name: 'resources/read', status: 'FAILED' },
    ]);
  });

  test('progress keeps its numbers and renews the deadline, and a cancellation arrives', async () => {
    const { say, home } = await host(eras, { setting: { timeout: 1.5 } });
    const seen = [];
    const onprogress = ({ progress, total }) => seen.push(`${progress}/${total}`);
    expect(await say('fx_work', { steps: 8, ms: 250 }, { onprogress })).toBe('done');
    expect(seen).toEqual([10, 20, 30, 40, 50, 60, 70, 80].map((done) => `${done}/80`));

    const cancel = new AbortController();
    const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
    await expect(say('fx_wait', {}, options)).rejects.toThrow();
    await eventually(() => expect(logOf(home, 'fx')).toContain('The wait was cancelled.'));
    await eventually(async () => expect((await auditOf(home)).at(-1).status).toBe('CANCELLED'));
  });

  test('elicitation and sampling reach the client, within one call on record', async () => {
    const root = scratchDirectory();
    const { client, say, home } = await host(eras, {
      capabilities: ASKABLE,
      args: ['--root', root],
    });
    client.setRequestHandler('elicitation/create', ({ params }) => ({
      action: 'accept',
      content: { name: `asked ${params.message}` },
    }));
    client.setRequestHandler('sampling/createMessage', () => ({
      role: 'assistant',
      model: 'none',
      content: { type: 'text', text: 'Sampled' },
    }));
    client.setRequestHandler('roots/list', () => ({ roots: [{ uri: 'file:///elsewhere' }] }));

    expect(await say('fx_elicit')).toBe('Hello, asked Who?');
    expect(await say('fx_sample')).toBe('Sampled');
    expect(JSON.parse(await say('fx_roots'))).toMatchObject([{ uri: pathToFileURL(root).href }]);
    expect((await client.getPrompt({ name: 'fx_curious' })).messages[0].content.text).toBe(
      'asked Who?',
    );
    expect((await auditOf(home)).map(({ status }) => status)).toEqual(['OK', 'OK', 'OK', 'OK']);

    const steps = [{ id: 'ask', tool: 'fx_elicit' }];
    expect(await say('workflow', { steps })).toContain('Hello, asked Who?');
  });

  test('a question that the client cannot take fails the call and not the server', async () => {
    const { say, fx } = await host(eras);
    await expect(say('fx_elicit')).rejects.toThrow(/elicitation|capabilit/);
    expect(await say('fx_work')).toBe('done');
    expect(fx.pids()).toHaveLength(1);
  });

  test('log messages come at the level that the client asked for', async () => {
    const { client, heard } = await host(eras);
    if (!isNew) await client.setLoggingLevel('warning');
    const _meta = isNew ? { 'io.modelcontextprotocol/logLevel': 'warning' } : {};
    await client.callTool({ name: 'fx_log', arguments: { message: 'Mind' }, _meta });
    await eventually(() => expect(heard('message')).toEqual([{ level: 'error', data: 'Mind' }]));
  });

  test('list changes and updates to a resource arrive, also after a crash', async () => {
    const { client, say, heard, names } = await host(eras);
    const uri = 'note://first';
    const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    if (isNew) await client.listen({ ...lists, resourceSubscriptions: [uri] });
    else await client.subscribeResource({ uri });
    await say('fx_touch', { uri: 'note://other' });
    await say('fx_touch', { uri });
    await eventually(() => expect(heard('resources/updated')).toMatchObject([{ uri }]));

    const topics = ['tools', 'prompts', 'resources'];
    const counts = () => topics.map((topic) => heard(`${topic}/list_changed`).length);
    const before = counts();
    await say('fx_grow');
    await eventually(() =>
      expect(counts().map((count, index) => count > before[index])).not.toContain(false),
    );
    await eventually(async () => {
      expect(await names()).not.toContain('fx_grow');
      expect((await client.listPrompts()).prompts.at(-1).name).toBe('fx_added');
      expect((await client.listResources()).resources.at(-1).uri).toBe('note://added');
    });

    await expect(say('fx_crash')).rejects.toThrow(/^FAILED/);
    await say('fx_touch', { uri });
    await eventually(() => expect(heard('resources/updated')).toHaveLength(2));
  });
});

test.each(['old', 'new'])('a malformed item from the %s era costs no other', async (era) => {
  const home = scratchHome({ servers: { fx: fixture('--era', era, '--sloppy').entry } });
  const { client, start, names, say } = await connectHosting(home);
  await start();
  expect((await names()).slice(13)).toEqual(['fx_fail', 'fx_union']);
  const { prompts } = await client.listPrompts();
  expect(prompts.slice(2)).toEqual([{ name: 'fx_nulls', arguments: [{ name: 'a' }] }]);
  expect(await say('fx_work')).toBe('done');
});

const OLD = { client: 'old', server: 'old' };

test('300 KB of arguments pass unchanged', async () => {
  const { client } = await host(OLD, { config: { results: { replyKilobytes: 1000 } } });
  const input = { text: 'é"\n'.repeat(75_000) };
  expect((await client.callTool({ name: 'fx_echo', arguments: input })).structuredContent).toEqual(
    input,
  );
});

test('a silent call is stopped at its deadline, but not while the user is being asked', async () => {
  const { client, say, home } = await host(OLD, { setting: { timeout: 1 }, capabilities: ASKABLE });
  client.setRequestHandler('elicitation/create', async () => {
    await expect(say('fx_wait')).rejects.toThrow(/^TIMEOUT/);
    return { action: 'accept', content: { name: 'at last' } };
  });
  expect(await say('fx_elicit')).toBe('Hello, at last');
  await eventually(() => expect(logOf(home, 'fx')).toContain('The wait was cancelled.'));
});

test('the server is told when the last subscriber has left', async () => {
  const { client, say } = await host(OLD);
  await client.subscribeResource({ uri: 'note://first' });
  await client.subscribeResource({ uri: 'note://first' });
  expect(await say('fx_touch', { uri: 'note://x' })).toBe('["note://first"]');
  await client.unsubscribeResource({ uri: 'note://first' });
  expect(await say('fx_touch', { uri: 'note://x' })).toBe('[]');
});

test('reading a resource obeys the rate limit and the pause', async () => {
  const { client, home, servers } = await host(OLD, {
    config: { rateLimits: { 'resources/read': '1/h' } },
  });
  await client.readResource({ uri: 'note://first' });
  await expect(client.readResource({ uri: 'note://first' })).rejects.toThrow(/RATE_LIMITED/);
  configure(home, { servers, paused: true });
  await expect(client.getPrompt({ name: 'fx_greet' })).rejects.toThrow(/DENIED.*paused/);
});

test('a profile without the server has none of its prompts and resources', async () => {
  const config = { profiles: { narrow: { tools: ['fx_echo'] } } };
  const { client, names } = await host(OLD, { config, args: ['--profile', 'narrow'] });
  expect(await names()).toEqual(['fx_echo']);
  expect((await client.listPrompts()).prompts).toEqual([]);
  await expect(client.readResource({ uri: 'note://first' })).rejects.toMatchObject({
    code: -32602,
  });
});

test.each([
  ['a whole path', (docs) => fixture(docs).entry],
  ['a relative path', () => fixture('./docs').entry],
  ['an option', () => fixture('--', '--dir=docs').entry],
  ['a command line', (docs) => ({ command: `"${process.execPath}" "${FIXTURE}" "${docs}"` })],
])('a server that was given a folder as %s gets no roots in its place', async (_how, entry) => {
  const root = scratchDirectory();
  mkdirSync(join(root, 'docs'));
  const home = scratchHome({ servers: { fx: entry(join(root, 'docs')) } });
  const { say } = await connectHosting(home, { args: ['--root', root] });
  expect(await say('fx_roots')).toBe('[]');
});

test('the first server keeps a resource that two have, and the clash is reported', async () => {
  const home = scratchHome({ servers: { one: fixture().entry, two: fixture().entry } });
  const { client, start } = await connectHosting(home);
  await start('one');
  expect((await start('two')).problem).toContain('note://first is hidden, since the server one');
  expect((await client.listResources()).resources).toHaveLength(1);
  expect((await client.listPrompts()).prompts).toHaveLength(4);
});

test('hosted tools can be named in tools and rateLimits, and a slip sets its tool aside', async () => {
  const config = { tools: { fx_crash: 'off', fx_refsue: 'off' }, rateLimits: { fx_work: '1/h' } };
  const { say, names } = await host(OLD, { config });
  expect(await names()).toHaveLength(12);
  await expect(say('fx_crash')).rejects.toThrow(/^DENIED/);
  await expect(say('fx_refuse')).rejects.toThrow(/^CONFIG.*tools.fx_refsue names no tool/);
  await say('fx_work');
  await expect(say('fx_work')).rejects.toThrow(/^RATE_LIMITED/);
});

test('a server with no prefix does not hide a slip in the name of a built-in tool', async () => {
  const servers = { fx: { ...fixture().entry, prefix: '' } };
  const { say } = await connectHosting(scratchHome({ servers, tools: { http_reqest: 'off' } }));
  await expect(say('get_current_time')).rejects.toThrow(/^CONFIG.*http_reqest is not a tool/);
});

test.each([
  ['a workflow', 'workflow', (steps) => ({ steps })],
  ["a tool of the user's own", 'relay', () => ({})],
])('%s waits for a step whose server has never been listed', async (_what, tool, input) => {
  const steps = [{ id: 'echo', tool: 'fx_echo', arguments: { text: 'passed on' } }];
  const ownTools = { relay: { description: 'Echoes.', workflow: { steps } } };
  const home = scratchHome({ servers: { fx: fixture('--delay', '2500').entry }, ownTools });
  const { say } = await connectHosting(home);
  expect(await say(tool, input(steps))).toContain('passed on');
});
