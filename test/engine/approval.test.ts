import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { answer } from '../../src/extension/approvals/answer.ts';
import { grantsIn, MAX_QUESTIONS, questionsIn } from '../../src/store/approvals.ts';
import { listLive } from '../../src/store/live.ts';
import { editorOn } from '../support/approver.ts';
import { connect } from '../support/client.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { auditOf, configure, everythingIn, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';

async function setUp(config = {}, options = {}) {
  const origin = await startOrigin(reply('hello'));
  const started = startEngine(config, options);
  const attempt = (path = '', more = {}) =>
    started.http(origin.url + path, more).then(({ body }) => body, String);
  return { ...started, origin, attempt, editor: editorOn(started.home) };
}

test('with no editor a call is refused at once, with the rule that would allow it', async () => {
  const { editor, attempt, origin } = await setUp();
  editor.presence.withdraw();
  expect(await attempt()).toMatch(
    new RegExp(`DENIED.*No editor is open.*adding "${origin.host}" to network.allow`),
  );
});

test('with no answer it is refused, and a late answer serves the retry', async () => {
  const { editor, attempt, home, origin } = await setUp({ approvals: { waitSeconds: 0.5 } });
  const [outcome, [question]] = await Promise.all([attempt(), editor.waiting()]);
  expect(outcome).toMatch(/DENIED.*did not answer within 0.5 s.*network.allow/);
  expect(origin.requests).toEqual([]);
  answer(home, question, 'once');
  expect(await attempt()).toBe('hello');
});

describe('once', () => {
  test('shows the client, tool and target, and is audited', async () => {
    const { editor, attempt, origin, home } = await setUp();
    const outcome = attempt('/a/b?q=1', { headers: { authorization: 'hunter2hunter2' } });
    await editor.waiting();
    expect(everythingIn(home)).not.toContain('hunter2');
    expect(await editor.say('once')).toMatchObject({
      client: 'test',
      tool: 'http_request',
      target: `GET ${origin.url}/a/b`,
      rule: `GET ${origin.url}/a/b`,
      arguments: { url: `${origin.url}/a/b?q=1` },
    });
    expect(await outcome).toBe('hello');
    expect(await auditOf(home)).toMatchObject([
      { verdict: 'allow', rule: 'approval', approval: 'once', waited_ms: expect.any(Number) },
    ]);
  });

  test('binds to those arguments', async () => {
    const { editor, attempt, home, origin } = await setUp({ approvals: { waitSeconds: 0.3 } });
    const post = (body) => attempt('/', { method: 'POST', body });
    const [, [question]] = await Promise.all([post('a'), editor.waiting()]);
    answer(home, question, 'once');
    expect(await post('b')).toContain('DENIED');
    expect(await post('a')).toBe('hello');
    expect(await post('a')).toContain('DENIED');
    expect(origin.requests).toHaveLength(1);
  });

  test('lets one of several identical calls go', async () => {
    const { editor, attempt, home, origin } = await setUp();
    const outcomes = Promise.all([1, 2, 3].map(() => attempt('/', { method: 'POST' })));
    answer(home, (await editor.waiting(3))[0], 'once');
    expect((await outcomes).filter((text) => text.includes('only one of'))).toHaveLength(2);
    expect(origin.requests).toHaveLength(1);
  });

  test('does not follow a redirect to another port', async () => {
    const { editor, http, origin } = await setUp();
    const first = await startOrigin(reply('', { location: origin.url }, 302));
    const outcome = http(first.url).catch(String);
    await editor.say('once');
    await vi.waitUntil(() => first.requests.length);
    expect((await editor.say('deny')).target).toBe(`GET ${origin.url}/`);
    expect(await outcome).toMatch(/The user refused it.*A redirect led there/);
    expect(origin.requests).toEqual([]);
  });
});

test('an hour covers that method on that origin, until it is revoked or over', async () => {
  const { editor, attempt, home, origin } = await setUp();
  const outcomes = Promise.all([attempt('/a'), attempt('/b')]);
  answer(home, (await editor.waiting(2))[0], 'hour');
  expect(await outcomes).toEqual(['hello', 'hello']);
  editor.presence.withdraw();
  expect(await attempt('/c')).toBe('hello');
  expect(await attempt('/c', { method: 'DELETE' })).toContain('DENIED');

  const now = vi.spyOn(Date, 'now');
  onTestFinished(() => now.mockRestore());
  for (const shift of [61, -61]) {
    now.mockReturnValue(new Date().getTime() + shift * 60_000);
    expect(await attempt('/c')).toContain('DENIED');
  }
  now.mockRestore();
  expect(grantsIn(home).spend('hour', `GET ${origin.url}/*`)).toBe(true);
  expect(await attempt('/c')).toContain('DENIED');
});

test('a refusal answers every call to that host, and the next ones with no question', async () => {
  const { editor, attempt, home } = await setUp();
  const outcomes = Promise.all([attempt('/a'), attempt('/b', { method: 'PUT' })]);
  answer(home, (await editor.waiting(2))[0], 'deny');
  for (const text of [...(await outcomes), await attempt('/c')])
    expect(text).toContain('The user refused it');
});

test('only so many calls may wait', async () => {
  const { editor, attempt, home } = await setUp();
  const outcomes = Promise.all(Array.from({ length: MAX_QUESTIONS }, (_, n) => attempt(`/${n}`)));
  const [question] = await editor.waiting(MAX_QUESTIONS);
  expect(await attempt('/more')).toContain('already wait');
  answer(home, question, 'deny');
  await outcomes;
});

test.each([
  ['an allow rule', (origin) => allowing(origin), 'hello'],
  ['a deny rule', ({ host }) => ({ network: { deny: [host] } }), 'a deny rule matches'],
  ['a pause', () => ({ paused: true }), 'paused all tools'],
  ['a switch', () => ({ tools: { http_request: 'off' } }), 'switched off'],
  ['a broken file', () => '{', 'CONFIG'],
])('%s reaches a call that is waiting', async (_what, config, expected) => {
  const { editor, attempt, home, origin } = await setUp();
  const outcome = attempt();
  await editor.waiting();
  configure(home, config(origin));
  expect(await outcome).toContain(expected);
  expect(questionsIn(home).list()).toEqual([]);
});

test('the wait is not counted against the deadline', async () => {
  const { editor, call, origin } = await setUp({ network: { mode: 'allowlistOnly' } });
  const outcome = call('tcp_connect', { host: '127.0.0.1', port: origin.port, timeout: 0.5 });
  await editor.waiting();
  await sleep(700);
  await editor.say('once');
  expect(await outcome).toMatchObject({ status: 'SUCCESS' });
});

test('what is denied outright is never offered, and approval does not lift it', async () => {
  const hosts = { 'inside.test': ['127.0.0.1'] };
  const { editor, http, home, origin } = await setUp(
    { network: { deny: ['127.0.0.1'] } },
    { hosts },
  );
  await expect(http(origin.url)).rejects.toThrow('a deny rule matches');
  await expect(http('http://*/')).rejects.toThrow('not a name or an address');
  const outcome = http(`http://inside.test:${origin.port}`).catch(String);
  await editor.say('once');
  expect(await outcome).toContain('a deny rule matches');
  expect((await auditOf(home)).map(({ approval }) => approval)).toEqual([
    undefined,
    undefined,
    'once',
  ]);
});

describe('a tool that asks every time', () => {
  const tools = { http_request: 'ask' };

  test('asks about an allowed target, each time', async () => {
    const { editor, attempt, home, origin } = await setUp();
    configure(home, { ...allowing(origin), tools });
    expect(await Promise.all([attempt(), editor.say('once')])).toMatchObject([
      'hello',
      { reason: 'http_request is set to ask every time' },
    ]);
    expect((await Promise.all([attempt(), editor.say('deny')]))[0]).toContain('The user refused');
    expect((await Promise.all([attempt('/other'), editor.say('once')]))[0]).toBe('hello');
  });

  test('asks only once about a target that needs approval too', async () => {
    const { editor, attempt } = await setUp({ tools });
    expect((await Promise.all([attempt(), editor.say('once')]))[0]).toBe('hello');
  });
});

test('a real client hears of the wait, is listed as connected, and can cancel', async () => {
  const home = scratchHome();
  const origin = await startOrigin(reply('hello'));
  const editor = editorOn(home);
  const { callTool, client } = await connect(home, { name: 'agent' });
  expect(listLive(home, 'server')).toMatchObject([{ client: 'agent' }]);

  const cancel = new AbortController();
  const onprogress = vi.fn();
  const call = callTool('http_request', { url: origin.url }, { onprogress, signal: cancel.signal });
  await vi.waitUntil(() => onprogress.mock.calls.length, { timeout: 10_000 });
  expect(onprogress.mock.calls[0][0].message).toContain(
    `approval in the editor: GET ${origin.url}`,
  );
  cancel.abort();
  await expect(call).rejects.toThrow();
  await editor.waiting(0);

  await client.close();
  expect(listLive(home, 'server')).toEqual([]);
  expect(await auditOf(home)).toMatchObject([{ status: 'CANCELLED' }]);
});
