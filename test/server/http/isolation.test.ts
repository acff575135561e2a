import { describe, expect, test } from 'vitest';
import { createToken } from '../../../src/store/tokens.ts';
import { allowing } from '../../support/engine.ts';
import { auditOf, scratchHome } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { eventually, rpc, startService } from '../../support/service.ts';

async function twoTokens(handler, era = 'new') {
  const origin = await startOrigin(handler);
  const home = scratchHome(allowing(origin));
  const token = createToken(home, 'bob');
  const service = await startService(home);
  const [alice, bob] = await Promise.all([
    service.connect({ era }),
    service.connect({ era, token }),
  ]);
  const steps = [{ id: 'a', tool: 'http_request', arguments: { url: origin.url } }];
  return { origin, home, service, alice, bob, token, steps };
}

function held() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return { release, handler: async (_request, response) => response.end(await released) };
}

test('a handle serves the token that it was made for, in any session, and no other', async () => {
  const { origin, service, alice, bob } = await twoTokens(reply('word '.repeat(400_000)));
  const { handle } = await alice.call('http_request', { url: origin.url });
  expect((await (await service.connect()).call('read_result', { handle })).body).toMatch(/^word/);
  for (const given of [handle, `alice/${handle}`])
    await expect(bob.call('read_result', { handle: given })).rejects.toThrow(/handle/);
});

describe('the cache', () => {
  const FRESH = { 'cache-control': 'max-age=600' };

  test.each([
    ['shares a plain response', {}, FRESH, 'hit'],
    ['keeps apart one to a request with credentials', { authorization: 'Bearer x' }, FRESH, 'miss'],
    ['keeps apart one that hands out a cookie', {}, { ...FRESH, 'set-cookie': 'a=b' }, 'miss'],
  ])('%s', async (_what, headers, responseHeaders, forBob) => {
    const { origin, alice, bob } = await twoTokens(reply('ok', responseHeaders));
    const outcomes = [];
    for (const { call } of [alice, alice, bob])
      outcomes.push((await call('http_request', { url: origin.url, headers })).cache);
    expect(outcomes).toEqual(['miss', 'hit', forBob]);
  });
});

test.each(['old', 'new'])(
  'a background workflow is its own client’s in the %s era',
  async (era) => {
    const { release, handler } = held();
    const { alice, bob, steps } = await twoTokens(handler, era);
    const { job } = await alice.call('workflow', { steps, background: true });
    await expect(bob.call('workflow', { job, cancel: true })).rejects.toThrow(/job is not known/);
    release('made');
    expect(await alice.call('workflow', { job })).toMatchObject({ status: 'done', body: 'made' });
  },
);

test('a task of the new era outlives its request, and only its token finds it', async () => {
  const { release, handler } = held();
  const { service, token, steps } = await twoTokens(handler);
  const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
  const ask = async (method, params, more = {}) =>
    (await service.send(...service.newEra(method, params, { capabilities, ...more }))).body;

  const { taskId } = (await ask('tools/call', { name: 'workflow', arguments: { steps } })).result;
  for (const method of ['tasks/get', 'tasks/cancel'])
    expect((await ask(method, { taskId }, { token })).error.code).toBe(-32602);
  expect((await ask('tasks/get', { taskId })).result.status).toBe('working');
  release('made');
  await eventually(async () =>
    expect((await ask('tasks/get', { taskId })).result.result.structuredContent.body).toBe('made'),
  );
});

test('a session keeps its tasks to itself, serves one token, and takes its work with it', async () => {
  const { service, origin, home, token, steps } = await twoTokens(held().handler);
  const [one, other] = [await service.session(), await service.session()];
  const start = (more, input) =>
    service.send(rpc('tools/call', { name: 'workflow', arguments: input, ...more }), one);
  await start({ task: {} }, { steps });
  await start(
    {},
    { steps: [{ ...steps[0], arguments: { url: `${origin.url}/b` } }], background: true },
  );
  await eventually(() => expect(origin.requests).toHaveLength(2));

  expect((await service.send(rpc('tasks/list'), one)).body.result.tasks).toHaveLength(1);
  expect((await service.send(rpc('tasks/list'), other)).body.result.tasks).toEqual([]);
  expect((await service.send(rpc('tasks/list'), { ...one, token })).status).toBe(404);

  expect((await service.send(undefined, { ...one, method: 'DELETE' })).status).toBe(200);
  await eventually(async () =>
    expect((await auditOf(home)).map(({ status }) => status)).toEqual(Array(4).fill('CANCELLED')),
  );
  expect((await service.send(rpc('ping'), one)).status).toBe(404);
});

test('with no session, naming an id cancels nobody’s request', async () => {
  const { release, handler } = held();
  const { service, origin } = await twoTokens(handler);
  const answer = service.send(rpc('http_request', { url: origin.url }));
  await eventually(() => expect(origin.requests).toHaveLength(1));
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
  expect((await service.send(cancel)).status).toBe(202);
  release('made');
  expect((await answer).body.result.body).toBe('made');
});
