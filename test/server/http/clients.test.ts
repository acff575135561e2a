import { describe, expect, test, vi } from 'vitest';
import { createToken } from '../../../src/store/tokens.ts';
import { allowing } from '../../support/engine.ts';
import { auditOf, configure, scratchHome } from '../../support/home.ts';
import { startOrigin } from '../../support/origin.ts';
import { eventually, startService, WAYS } from '../../support/service.ts';

describe.each(WAYS)('the SDK client of the $era era over $over', (way) => {
  test('lists and calls tools, under the name of its token', async () => {
    const home = scratchHome();
    const { client, call } = await (await startService(home)).connect(way);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('http_request');
    expect(await call('get_current_time', { timezone: 'UTC' })).toMatchObject({ timezone: 'UTC' });
    await expect(call('nothing')).rejects.toMatchObject({ code: -32602 });
    expect((await auditOf(home))[0]).toMatchObject({ caller: 'alice', client: 'alice: test' });
  });

  test('hears of progress, and can cancel', async () => {
    const origin = await startOrigin(({ url }, response) => url === '/a' && response.end('{}'));
    const home = scratchHome(allowing(origin));
    const { call } = await (await startService(home)).connect(way);
    const steps = ['a', 'b'].map((id) => ({
      id,
      tool: 'http_request',
      arguments: { url: `${origin.url}/${id}`, method: 'POST' },
    }));
    const onprogress = vi.fn();
    const cancelling = new AbortController();
    const running = call('workflow', { steps }, { onprogress, signal: cancelling.signal });
    await eventually(() => {
      expect(origin.requests).toHaveLength(2);
      expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ message: 'a: done' }));
    });
    cancelling.abort();
    await expect(running).rejects.toThrow();
    await eventually(async () => expect((await auditOf(home))[0].status).toBe('CANCELLED'));
  });

  test('is told when the tools change, as is another', async () => {
    const home = scratchHome();
    const service = await startService(home);
    const heard = [vi.fn(), vi.fn()];
    for (const onChanged of heard) {
      const listChanged = { tools: { onChanged, debounceMs: 0 } };
      const { call } = await service.connect({ ...way, options: { listChanged } });
      await call('get_current_time');
    }
    configure(home, { tools: { tcp_connect: 'off' } });
    for (const onChanged of heard) {
      await eventually(() => expect(onChanged).toHaveBeenCalled());
      expect(onChanged.mock.calls[0][1].map(({ name }) => name)).not.toContain('tcp_connect');
    }
  });

  test('is held to the profile of its token', async () => {
    const home = scratchHome({ profiles: { clock: { tools: ['get_current_time'] } } });
    const token = createToken(home, 'bob', 'clock');
    const { client, call } = await (await startService(home)).connect({ ...way, token });
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain('json_parse');
    await expect(call('json_parse', { text: '1' })).rejects.toThrow(/^DENIED/);
    expect(await call('get_current_time')).toHaveProperty('timezone');
  });
});

test('200 clients at once each get only their own answers', { timeout: 120_000 }, async () => {
  const CLIENTS = 200;
  // Nobody is answered until all are waiting, and then the last comes first.
  const waiting = [];
  const origin = await startOrigin(({ body }, response) => {
    if (waiting.unshift(() => response.end(body)) === CLIENTS) for (const end of waiting) end();
  });
  const home = scratchHome({
    ...allowing(origin),
    rateLimits: { http_request: 'off' },
    timeout: 100,
  });
  const tokens = ['a', 'b', 'c', 'd', 'e'].map((name) => [name, createToken(home, name)]);
  const service = await startService(home);
  const clients = await Promise.all(
    Array.from({ length: CLIENTS }, (_, index) =>
      service.connect({ ...WAYS[index % WAYS.length], token: tokens[index % tokens.length][1] }),
    ),
  );

  const words = clients.map((_, index) => `${tokens[index % tokens.length][0]} ${index}`);
  const answers = await Promise.all(
    clients.map(({ call }, index) =>
      call('http_request', { url: origin.url, method: 'POST', body: words[index] }),
    ),
  );
  expect(answers.map(({ body }) => body)).toEqual(words);
  const audit = await auditOf(home);
  expect(audit).toHaveLength(CLIENTS);
  expect(audit.filter((call) => !call.arguments.body.startsWith(call.caller))).toEqual([]);
});
