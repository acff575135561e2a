import { Ajv } from 'ajv';
import { describe, expect, test, vi } from 'vitest';
import { connect } from '../support/client.ts';
import { allowing } from '../support/engine.ts';
import { auditOf, configure, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';

const legacy = (version) => ({ supportedProtocolVersions: [version] });
const REVISIONS = {
  '2024-11-05': legacy('2024-11-05'),
  '2025-03-26': legacy('2025-03-26'),
  '2025-06-18': legacy('2025-06-18'),
  '2025-11-25': legacy('2025-11-25'),
  '2026-07-28': { versionNegotiation: { mode: { pin: '2026-07-28' } } },
};

test.each(Object.entries(REVISIONS))('serves a client of %s', async (version, options) => {
  const origin = await startOrigin(reply('hello', { 'cache-control': 'max-age=60' }));
  const home = scratchHome(allowing(origin));
  const { client, call, callTool } = await connect(home, { name: 'agent', options });

  expect(client.getNegotiatedProtocolVersion()).toBe(version);
  expect(
    await call('tcp_connect', {
      host: '127.0.0.1',
      port: `${origin.port}`,
      timeout: null,
      wait_for_previous: true,
    }),
  ).toMatchObject({ status: 'SUCCESS' });
  expect(await call('http_request', { url: origin.url, method: 'get' })).toMatchObject({
    body: 'hello',
    cache: 'miss',
  });
  expect(await call('http_request', { url: origin.url })).toMatchObject({
    body: 'hello',
    cache: 'hit',
  });
  expect(await callTool('tcp_connect', undefined)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/^INVALID_ARGUMENTS: host/) }],
  });
  await expect(callTool('nope', {})).rejects.toMatchObject({ code: -32602 });
  expect((await auditOf(home)).map(({ client }) => client)).toEqual(Array(5).fill('agent'));
});

describe.each(['2025-11-25', '2026-07-28'])('under %s', (version) => {
  const options = REVISIONS[version];

  test('switching a tool off sends list-changed', async () => {
    const home = scratchHome();
    const onChanged = vi.fn();
    const listChanged = { tools: { onChanged, debounceMs: 0 } };
    await connect(home, { options: { ...options, listChanged } });
    configure(home, { tools: { tcp_connect: 'off' } });
    await vi.waitFor(() => expect(onChanged).toHaveBeenCalled(), 5000);
    expect(onChanged.mock.calls[0][1].map(({ name }) => name)).not.toContain('tcp_connect');
  });

  test('a slow call holds up no other, and cancelling it closes its socket', async () => {
    const slow = await startOrigin((_request, response) => response.write('part'));
    const quick = await startOrigin();
    const home = scratchHome(allowing(slow, quick));
    const { call } = await connect(home, { options });
    const controller = new AbortController();
    const stalled = call('http_request', { url: slow.url }, { signal: controller.signal }).catch(
      () => 'cancelled',
    );

    await vi.waitUntil(() => slow.requests.length, 5000);
    expect((await call('http_request', { url: quick.url })).body).toBe('ok');
    controller.abort();
    expect(await stalled).toBe('cancelled');
    await vi.waitFor(async () => expect((await auditOf(home))[0].status).toBe('CANCELLED'), 5000);
    await vi.waitFor(() => expect(slow.openConnections()).toBe(0), 5000);
  });
});

test('the tool list suits every client', async () => {
  const { tools } = await (await connect(scratchHome())).client.listTools();
  expect(JSON.stringify(tools).length).toBeLessThan(10_000);
  for (const { name, inputSchema, outputSchema, annotations } of tools) {
    expect(name).toMatch(/^[a-z0-9_]{1,40}$/);
    expect(annotations.readOnlyHint).toBeTypeOf('boolean');
    expect(JSON.stringify(inputSchema)).not.toMatch(/"(anyOf|oneOf|allOf|\$ref)"/);
    for (const schema of [inputSchema, outputSchema])
      expect(() => new Ajv().compile(schema)).not.toThrow();
  }
});

test('eight processes never exceed one shared limit', async () => {
  const origin = await startOrigin();
  const home = scratchHome({ ...allowing(origin), rateLimits: { http_request: '200/h' } });
  const clients = await Promise.all(Array.from({ length: 8 }, () => connect(home)));
  const results = await Promise.all(
    Array.from({ length: 640 }, (_, index) =>
      clients[index % 8].callTool('http_request', { url: origin.url, method: 'POST' }),
    ),
  );
  expect(origin.requests).toHaveLength(200);
  expect(results.filter(({ isError }) => !isError)).toHaveLength(200);
  expect((await auditOf(home)).filter(({ status }) => status === 'RATE_LIMITED')).toHaveLength(440);
}, 60_000);
