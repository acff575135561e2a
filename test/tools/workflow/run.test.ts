import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { auditOf } from '../../support/home.ts';
import { meeting, never, startService } from './service.ts';

const LIST =
  '{"items":[{"id":9007199254740993,"name":"a/b","on":true},{"id":2,"name":"c d","on":false}]}';

describe('data between steps', () => {
  test('for_each makes a call for each item, encoded for its place and with every digit', async () => {
    const { flow, get, post, origin, seen } = await startService({
      '/list': LIST,
      '/new/a%2Fb': '{"made":1}',
      '/new/c%20d': '{"made":2}',
    });
    const result = await flow([
      get('list', '/list'),
      post('make', '/new/{{item.name}}', {
        for_each: '{{list.body.items}}',
        body: { id: '{{item.id}}', at: '{{index}}' },
      }),
    ]);
    expect(seen()).toEqual(['GET /list', 'POST /new/a%2Fb', 'POST /new/c%20d']);
    expect(origin.requests[1].body).toBe('{"id":9007199254740993,"at":0}');
    expect(result).toMatchObject({
      status: 'done',
      steps: { list: 'ok', make: 'ok: 2 of 2 items called' },
      body: '[{"made":1},{"made":2}]',
    });
  });

  test('a step sees all of a body that a model would see only a page of', async () => {
    const rows = Array.from({ length: 40_000 }, (_, id) => ({ id, pad: 'x'.repeat(40) }));
    const { flow, get, call } = await startService({ '/big': JSON.stringify(rows) });
    expect((await flow([get('big', '/big')], { result: '{{big.body[-1].id}}' })).body).toBe(
      '39999',
    );

    const long = await flow([get('big', '/big')]);
    expect(long.truncated).toBe(true);
    const last = await call('read_result', { handle: long.handle, select: '$[-1].id' });
    expect(last.body).toBe('39999');
  });

  test('a result that was cut short is never passed on as if whole', async () => {
    const service = await startService(
      { '/big': `"${'x'.repeat(50_000)}"` },
      { results: { maxMegabytes: 0.01 } },
    );
    const { flow, get, post, seen } = service;
    await expect(
      flow([get('a', '/big'), post('b', '/copy', { body: '{{a.body}}' })]),
    ).rejects.toThrow('The result of "a" was cut short');
    expect(seen()).toEqual(['GET /big']);
  });

  test('a gap in any item stops the step before its first call, and says what there is', async () => {
    const { flow, get, post, seen } = await startService({
      '/list': '[{"name":"a"},{"title":"b"}]',
    });
    const steps = [
      get('list', '/list'),
      post('make', '/{{item.name}}', { for_each: '{{list.body}}' }),
    ];
    await expect(flow(steps)).rejects.toThrow(
      'has {{item.name}}, which has no value for item 1. {{item}} has: title. No step changed anything.',
    );
    expect(seen()).toEqual(['GET /list']);
  });

  test('a select that was not applied fails its step', async () => {
    const { flow, get } = await startService({ '/list': LIST });
    await expect(flow([get('a', '/list', { select: '$.itmes' })])).rejects.toThrow(
      'matches nothing',
    );
  });
});

describe('conditions', () => {
  test.each([
    ['{{list.status}} == 200', true],
    ['{{list.body.items[0].id}} == 9007199254740992', false],
    ['{{list.body.items[0].id}} == 9007199254740993', true],
    ['{{list.body.items[1].on}}', false],
    ["!{{list.body.missing}} && {{list.body.items[1].name}} == 'c d'", true],
    ['length({{list.body.items}}) > 2 || {{list.body.items[?@.id == 7]}}', false],
    ["search({{list.body.items[0].name}}, '^a/')", true],
  ])('%s is %s', async (condition, runs) => {
    const { flow, get } = await startService({ '/list': LIST });
    const { steps } = await flow([get('list', '/list'), get('then', '/then', { if: condition })]);
    expect(steps.then).toBe(runs ? 'ok' : 'skipped');
  });

  test('filter the items of a loop, and skip the steps that need a skipped one', async () => {
    const { flow, get, post, seen } = await startService({ '/list': LIST });
    const result = await flow(
      [
        get('list', '/list'),
        post('some', '/{{index}}', { for_each: '{{list.body.items}}', if: '!{{item.on}}' }),
        get('no', '/no', { if: '{{list.status}} == 404' }),
        post('nor', '/{{no.status}}'),
      ],
      { result: { some: '{{some[*].status}}', nor: '{{nor.status}}' } },
    );
    expect(seen()).toEqual(['GET /list', 'POST /1']);
    expect(JSON.parse(result.body)).toEqual({ some: [200], nor: null });
    expect(result.steps).toMatchObject({ no: 'skipped', nor: 'skipped' });
  });
});

describe('order', () => {
  test('independent reads run together, and so do the items of one', async () => {
    const meet = meeting(4);
    const { flow, get } = await startService({ '/a': meet, '/b1': meet, '/b2': meet, '/c': meet });
    const result = await flow([
      get('a', '/a'),
      get('b', '/b{{item}}', { for_each: [1, 2] }),
      get('c', '/c'),
    ]);
    expect(result.status).toBe('done');
  });

  test('a write keeps its place among steps that do not refer to it', async () => {
    const events = [];
    const slow = (name) => async () => {
      events.push(`${name} starts`);
      await sleep(30);
      events.push(`${name} ends`);
      return '{}';
    };
    const { flow, get, post } = await startService({
      '/a': slow('a'),
      '/b': slow('b'),
      '/c': slow('c'),
    });
    await flow([get('a', '/a'), post('b', '/b'), get('c', '/c')]);
    expect(events).toEqual(['a', 'b', 'c'].flatMap((name) => [`${name} starts`, `${name} ends`]));
  });

  test('after lets writes run together', async () => {
    const meet = meeting(2);
    const { flow, post } = await startService({ '/a': meet, '/b': meet });
    expect((await flow([post('a', '/a'), post('b', '/b', { after: [] })])).status).toBe('done');
  });
});

describe('checks before anything runs', () => {
  test.each([
    [
      { arguments: { url: '{{frist.url}}' } },
      'there is no "frist" at that point. Did you mean "first"?',
    ],
    [{ arguments: { url: '{{second.url}}' } }, 'there is no "second" at that point'],
    [{ arguments: { url: '{{item}}' } }, 'there is no "item" at that point'],
    [{ arguments: { url: '{{first.body[}}' } }, 'whose path is not a JSONPath'],
    [{ arguments: {} }, 'steps[1].arguments.url is required'],
    [{ tool: 'http_requets' }, 'steps[1].tool is not a tool. Did you mean "http_request"?'],
    [{ tool: 'tcp_connect' }, 'steps[1].tool is switched off'],
    [{ tool: 'workflow' }, 'cannot be workflow'],
    [{ id: 'first' }, '"first" is already in use'],
    [{ after: ['third'] }, 'names "third", which is no earlier step'],
    [{ if: 'process.exit()' }, 'steps[1].if is not a condition'],
    [{ if: "'{{first.url}}' == 'a'" }, 'in quotes'],
    [{ for_each: 'first.body' }, 'must be a list, or a slot'],
  ])('%j', async (change, message) => {
    const { flow, post, seen } = await startService({}, { tools: { tcp_connect: 'off' } });
    const failure = await flow([post('first', '/'), { ...post('second', '/'), ...change }]).catch(
      String,
    );
    expect(failure).toContain('INVALID_ARGUMENTS');
    expect(failure).toContain(message);
    expect(seen()).toEqual([]);
  });
});

describe('failures', () => {
  test('say which steps took effect, which may have, and which did not run', async () => {
    const { flow, get, post, seen } = await startService({ '/3': [422, '{"error":"taken"}'] });
    const steps = [
      post('one', '/one'),
      post('many', '/{{item}}', { for_each: [1, 2, 3, 4] }),
      get('end', '/end'),
    ];
    await expect(flow(steps)).rejects.toThrow(
      'FAILED: Step "many" failed on item 2: HTTP 422, 17 bytes: {"error":"taken"}. ' +
        'Took effect: one, many[0-1]. May have taken effect: many[2]. Not run: end.',
    );
    expect(seen()).toHaveLength(4);
  });

  test('continue_on_error lets later steps look at them', async () => {
    const { flow, get, post, seen } = await startService({ '/page': [404, '{}'] });
    const { steps } = await flow([
      get('page', '/page', { continue_on_error: true }),
      post('make', '/make', { if: '!{{page.ok}} && {{page.status}} == 404' }),
    ]);
    expect(steps).toEqual({ page: 'failed', make: 'ok' });
    expect(seen()).toEqual(['GET /page', 'POST /make']);
  });

  test('only a safe step is retried, and only as often as it says', async () => {
    let reads = 0;
    const busy = [503, '{}'];
    const { flow, get, post, seen } = await startService({
      '/flaky': () => (++reads < 3 ? busy : '"at last"'),
      '/busy': busy,
    });
    expect((await flow([get('a', '/flaky', { retries: 2 })])).body).toBe('at last');
    await expect(flow([get('a', '/busy', { retries: 1 })])).rejects.toThrow('HTTP 503');
    await expect(flow([post('a', '/busy', { retries: 5 })])).rejects.toThrow(
      'May have taken effect: a.',
    );
    expect(seen().slice(3)).toEqual(['GET /busy', 'GET /busy', 'POST /busy']);
  });

  test('the deadline stops the steps, and still reports their effects', async () => {
    const { flow, post, origin } = await startService({ '/stuck': never });
    await expect(
      flow([post('a', '/a'), post('b', '/stuck'), post('c', '/c')], { timeout: 2 }),
    ).rejects.toThrow(/^TIMEOUT: .* Took effect: a\. May have taken effect: b\. Not run: c\.$/);
    await expect.poll(origin.openConnections).toBe(0);
  });
});

describe('each step takes the call path', () => {
  test('it is authorised, and audited under its parent', async () => {
    const { flow, get, home } = await startService();
    const denied = { id: 'b', tool: 'http_request', arguments: { url: 'file:///{{a.status}}' } };
    await expect(flow([get('a', '/a'), denied])).rejects.toThrow('DENIED: Step "b" failed');
    const calls = await auditOf(home);
    const parent = calls.find(({ tool_name }) => tool_name === 'workflow');
    expect(parent).toMatchObject({ status: 'DENIED' });
    expect(calls.filter((call) => call !== parent)).toMatchObject([
      { status: 'OK', client: 'test', parent_id: parent.request_id },
      { status: 'DENIED', parent_id: parent.request_id },
    ]);
  });

  test('it is limited: a short limit is waited out, and a long one fails', async () => {
    const paced = await startService({}, { rateLimits: { http_request: '2/s' } });
    await paced.flow([paced.post('a', '/', { for_each: [1, 2, 3] })]);
    const [first, , third] = paced.origin.requests;
    expect(paced.origin.requests).toHaveLength(3);
    expect(third.at - first.at).toBeGreaterThan(500);

    const spent = await startService({}, { rateLimits: { http_request: '2/h' } });
    await expect(spent.flow([spent.post('a', '/', { for_each: [1, 2, 3] })])).rejects.toThrow(
      /^RATE_LIMITED: .* Took effect: a\[0-1\]\.$/,
    );
  });
});
