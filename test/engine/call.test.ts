import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { auditOf, configure, everythingIn } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';

const toolThat = (run) => ({
  tools: [
    ...BUILT_IN_TOOLS,
    {
      ...BUILT_IN_TOOLS[0],
      name: 'probe',
      inputSchema: { type: 'object', properties: {} },
      plan: () => ({ run }),
    },
  ] as any,
});

describe('the audit', () => {
  test('has the verdict, rule, status, duration and cache outcome of a call', async () => {
    const origin = await startOrigin(reply('ok', { 'cache-control': 'max-age=60' }));
    const { home, http } = startEngine(allowing(origin));
    await http(origin.url);
    await http(origin.url);
    const common = {
      client: 'test',
      tool_name: 'http_request',
      arguments: { url: origin.url },
      verdict: 'allow',
      rule: origin.host,
      status: 'OK',
      duration_ms: expect.any(Number),
    };
    expect(await auditOf(home)).toMatchObject([
      { ...common, cache: 'miss' },
      { ...common, cache: 'hit' },
    ]);
  });

  test('has every kind of refusal', async () => {
    const origin = await startOrigin();
    const { home, call, http } = startEngine({ rateLimits: { tcp_connect: '1/h' } });
    const port = { host: '127.0.0.1', port: origin.port };
    await call('tcp_connect', port);
    await expect(call('tcp_connect', port)).rejects.toThrow(
      /^RATE_LIMITED: .*Retry after 3[56]\d\d/,
    );
    await expect(call('tcp_connect', {})).rejects.toThrow(/^INVALID_ARGUMENTS: host is required/);
    await expect(call('tcp_conect', {})).rejects.toThrow(/Did you mean "tcp_connect"/);
    await expect(http(origin.url)).rejects.toThrow(`adding "${origin.host}" to network.allow`);
    configure(home, '{');
    await expect(http(origin.url)).rejects.toThrow(/^CONFIG: /);

    const statuses = (await auditOf(home)).map(({ status }) => status);
    expect(statuses).toEqual([
      'OK',
      'RATE_LIMITED',
      'INVALID_ARGUMENTS',
      'INVALID_ARGUMENTS',
      'DENIED',
      'CONFIG',
    ]);
    expect(origin.requests).toEqual([]);
  });

  test('has the start of a call before the origin sees it', async () => {
    let seen;
    const origin = await startOrigin(async (_request, response) => {
      seen = await auditOf(home);
      response.end();
    });
    const { home, http } = startEngine(allowing(origin));
    await http(origin.url);
    expect(seen).toMatchObject([{ status: 'RUNNING' }]);
  });

  test('that cannot be written stops the call', async () => {
    const origin = await startOrigin();
    const { home, http } = startEngine(allowing(origin));
    writeFileSync(home.audit, 'a file where the directory should be');
    await expect(http(origin.url)).rejects.toThrow(/^FAILED: The call was not made/);
    expect(origin.connections()).toBe(0);
    rmSync(home.audit);
    expect((await http(origin.url)).status).toBe(200);
  });

  test('and the cache hold no credential, even when the origin echoes it', async () => {
    const origin = await startOrigin(({ url, headers, body }, response) => {
      response
        .writeHead(200, { 'cache-control': 'max-age=60' })
        .end(JSON.stringify({ url, echo: Object.values(headers), body }));
    });
    const { home, http } = startEngine(allowing(origin));
    await http(origin.url, { headers: { 'X-Acme': 'CANARY1' } });
    await http(`http://me:CANARY2@${origin.host}/`);
    await http(`${origin.url}/a?api_key=CANARY3`);
    await http(`${origin.url}/b`, { query: { token: 'CANARY4' } });
    await http(`${origin.url}/c`, { method: 'POST', body: { password: 'CANARY5' } });
    await expect(http('ftp://me:CANARY6@a.test/')).rejects.toThrow(/^DENIED/);
    expect(everythingIn(home)).not.toMatch(new RegExp(`CANARY|${btoa('me:CANARY2')}`));
  });
});

describe('settings', () => {
  test('apply from the next call, even when rewritten in place at once', async () => {
    const origin = await startOrigin(reply('ok', { 'cache-control': 'max-age=60' }));
    const { home, http } = startEngine();
    for (let round = 0; round < 10; round++) {
      writeFileSync(home.config, `{"network": {"allow": ["${origin.host}"]}}`);
      expect((await http(origin.url)).status).toBe(200);
      writeFileSync(home.config, `{"network": {"deny":  ["${origin.host}"]}}`);
      await expect(http(origin.url)).rejects.toThrow(/^DENIED: .*network\.deny/);
    }
  });

  test.each([
    [{ network: { deny: ['a b'] } }, 'network.deny[0]'],
    [
      { tools: { http_requst: 'off' } },
      'tools.http_requst is not a tool. Did you mean "http_request"?',
    ],
    [{ rateLimits: { tcp: '1/s' } }, 'rateLimits.tcp is not a tool'],
  ])('with %j refuse calls rather than keep the last good copy', async (broken, message) => {
    const origin = await startOrigin();
    const { home, http, engine } = startEngine(allowing(origin));
    await http(origin.url);
    configure(home, broken);
    await expect(http(origin.url)).rejects.toThrow(message);
    expect((await engine.status()).problems).toEqual([expect.stringContaining(message)]);
    expect(await engine.list()).not.toEqual([]);
  });

  test.each([
    ['UTF-8 with a BOM', (text) => Buffer.from(`\ufeff${text}`)],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('saved as %s are read', async (_name, encode) => {
    const origin = await startOrigin();
    const { home, http } = startEngine();
    configure(home, encode(JSON.stringify(allowing(origin))));
    expect((await http(origin.url)).status).toBe(200);
  });

  test('can switch a tool off', async () => {
    const { engine, call } = startEngine({ tools: { tcp_connect: 'off' } });
    expect((await engine.list()).map(({ name }) => name)).not.toContain('tcp_connect');
    await expect(call('tcp_connect', { host: 'localhost', port: 1 })).rejects.toThrow(
      /^DENIED: tcp_connect is switched off/,
    );
  });
});

test('a refused call uses none of the rate limit', async () => {
  const [allowed, other] = [await startOrigin(), await startOrigin()];
  const { http } = startEngine({ ...allowing(allowed), rateLimits: { http_request: '1/h' } });
  await expect(http(other.url)).rejects.toThrow(/^DENIED/);
  expect((await http(allowed.url)).status).toBe(200);
});

test('tools/list has a limit of its own', async () => {
  const { engine } = startEngine({ rateLimits: { 'tools/list': '1/min' } });
  await engine.list();
  await expect(engine.list()).rejects.toMatchObject({ code: 'RATE_LIMITED' });
});

test('the deadline closes the socket of a call that gets no answer', async () => {
  const origin = await startOrigin(() => {});
  const { http } = startEngine({ ...allowing(origin), timeout: 0.3 });
  await expect(http(origin.url)).rejects.toThrow(/^TIMEOUT: HTTP got no answer .* 0.3 s/);
  await vi.waitFor(() => expect(origin.openConnections()).toBe(0));
});

test('a tool that ignores its signal is given up on', async () => {
  const { call } = startEngine(
    { timeout: 0.05 },
    toolThat(() => new Promise(() => {})),
  );
  await expect(call('probe', {})).rejects.toThrow(/^TIMEOUT/);
});

test('a tool that throws fails its own call only', async () => {
  const { call, engine } = startEngine(
    {},
    toolThat(() => {
      throw new TypeError('a bug');
    }),
  );
  await expect(call('probe', undefined)).rejects.toThrow('FAILED: a bug');
  expect(await engine.list()).not.toEqual([]);
});

test('a fault in checking the arguments fails the call, which is on record', async () => {
  const check = () => {
    throw new TypeError('a bug');
  };
  const { call, home } = startEngine(
    {},
    { tools: [...BUILT_IN_TOOLS, { ...BUILT_IN_TOOLS[0], name: 'probe', check }] },
  );
  await expect(call('probe', {})).rejects.toThrow('FAILED: a bug');
  expect(await auditOf(home)).toMatchObject([{ tool_name: 'probe', status: 'FAILED' }]);
});
