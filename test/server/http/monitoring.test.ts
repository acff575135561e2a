import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MAX_TOOL_LABELS, openMetrics } from '../../../src/server/telemetry/metrics.ts';
import { createToken } from '../../../src/store/tokens.ts';
import { SERVER } from '../../support/client.ts';
import { allowing } from '../../support/engine.ts';
import { auditOf, configure, scratchHome } from '../../support/home.ts';
import { closedPort, reply, startOrigin } from '../../support/origin.ts';
import { eventually, rpc, startService } from '../../support/service.ts';

const DOWN = { status: 'DOWN', tools_count: 0, cache_hit_rate: 0 };

const get = (service, path, options = {}) =>
  service.send(undefined, {
    method: 'GET',
    token: null,
    to: new URL(path, service.url),
    ...options,
  });

const recordsOf = (service) =>
  service
    .log()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('/health', () => {
  test('gives three fields with no token, and spends no limit', async () => {
    const origin = await startOrigin(reply('hi', { 'cache-control': 'max-age=60' }));
    const home = scratchHome({ ...allowing(origin), rateLimits: { 'tools/list': '1/h' } });
    const service = await startService(home);
    const answers = await Promise.all(Array.from({ length: 20 }, () => get(service, '/health')));
    expect(await auditOf(home)).toEqual([]);

    const { client, call } = await service.connect();
    const tools_count = (await client.listTools()).tools.length;
    for (const { status, body } of answers)
      expect([status, body]).toEqual([200, { status: 'UP', tools_count, cache_hit_rate: 0 }]);

    for (let count = 0; count < 4; count++) await call('http_request', { url: origin.url });
    await call('http_request', { url: `${origin.url}/other`, method: 'POST' });
    configure(home, { tools: { tcp_connect: 'off' } });
    expect((await get(service, '/health?from=probe')).body).toEqual({
      status: 'UP',
      tools_count: tools_count - 1,
      cache_hit_rate: 0.75,
    });
  });

  test('answers a probe by address or with no Host, and no web page', async () => {
    const service = await startService(scratchHome());
    const statusWith = async (options) => (await get(service, '/health', options)).status;
    expect(await statusWith({ headers: { host: '192.0.2.7:7345' } })).toBe(200);
    expect(await statusWith({ headers: { host: '[2001:db8::7]:7345' } })).toBe(200);
    expect(await statusWith({ headers: { host: 'rebound.example' } })).toBe(403);
    expect(await statusWith({ headers: { origin: 'https://page.example' } })).toBe(403);
    expect(await statusWith({ method: 'POST' })).toBe(405);

    const socket = connect(Number(new URL(service.url).port), '127.0.0.1');
    socket.write('HEAD /health HTTP/1.0\r\n\r\n');
    expect(await text(socket)).toMatch(/^HTTP\/1.1 200 .*\r\n\r\n$/s);
  });

  test.each([
    ['the settings are', (home) => home.config, 'config.json'],
    ['the audit is', (home) => home.audit, ''],
    ['the tokens are', (home) => home.tokens, 'ENOTDIR'],
  ])('fails while %s broken, and only the log says why', async (_what, placeOf, why) => {
    const home = scratchHome();
    const service = await startService(home);
    rmSync(placeOf(home), { recursive: true, force: true });
    writeFileSync(placeOf(home), 'private words');
    expect((await service.send(rpc('get_current_time'))).body).toHaveProperty('error');
    await eventually(async () => expect((await get(service, '/health')).status).toBe(503));
    expect((await get(service, '/health')).body).toEqual(DOWN);
    expect((await get(service, '/health/live')).status).toBe(200);

    rmSync(placeOf(home));
    await eventually(async () => expect((await get(service, '/health')).status).toBe(200));
    await eventually(() => expect(service.log()).toContain('healthy again'));
    expect(recordsOf(service).filter(({ message }) => message === 'unhealthy')).toMatchObject([
      { level: 'error', reason: expect.stringContaining(why) },
    ]);
  });

  test.skipIf(process.platform === 'win32')('fails while the service drains', async () => {
    const held = [];
    const origin = await startOrigin((_request, response) => held.push(response));
    const service = await startService(scratchHome(allowing(origin)));
    const running = service.send(rpc('http_request', { url: origin.url }));
    await eventually(() => expect(held).toHaveLength(1));
    service.child.kill('SIGTERM');
    await eventually(() => expect(service.log()).toContain('stopping'));

    expect(await get(service, '/health')).toMatchObject({ status: 503, body: DOWN });
    expect((await get(service, '/health/live')).status).toBe(200);
    expect((await get(service, '/metrics', { token: service.token })).body).toMatch(
      /^toolgate_calls_in_flight 1$/m,
    );
    held[0].end('done');
    expect((await running).body.result.body).toBe('done');
    expect(await service.exited).toEqual([0, null]);
  });

  test('with --wait-for-settings, broken ones keep it alive until they are mended', async () => {
    const [home, port] = [scratchHome({ serv: {} }), await closedPort()];
    const args = ['serve', '--wait-for-settings', '--port', `${port}`, '--home', home.root];
    const child = spawn(process.execPath, [SERVER, ...args], { env: { HOME: home.root } });
    const exited = once(child, 'close');
    onTestFinished(async () => void (child.kill() && (await exited)));
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const ask = (path) => fetch(`http://127.0.0.1:${port}${path}`);

    await eventually(() => expect(log).toMatch(/waiting for the settings.*serv/));
    expect((await ask('/health/live')).status).toBe(200);
    expect(await (await ask('/health')).json()).toEqual(DOWN);
    expect((await ask('/mcp')).status).toBe(503);
    mkdirSync(dirname(home.tokens));
    writeFileSync(home.tokens, '');
    await eventually(() => expect(log).toMatch(/waiting for the settings.*ENOTDIR/));
    configure(home, {});
    rmSync(home.tokens);
    await eventually(async () => expect((await ask('/health')).status).toBe(200));
    expect((await ask('/mcp')).status).toBe(401);
  });
});

describe('/metrics', () => {
  test('needs a token that no profile narrows, but for the one named metrics', async () => {
    const home = scratchHome({ profiles: { metrics: {}, narrow: {} } });
    const service = await startService(home);
    const tokens = [
      null,
      'wrong',
      createToken(home, 'agent', 'narrow'),
      createToken(home, 'scraper', 'metrics'),
      service.token,
    ];
    const answers = await Promise.all(tokens.map((token) => get(service, '/metrics', { token })));
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 403, 200, 200]);
    expect(answers[3].headers['content-type']).toMatch(/^text\/plain; version=0.0.4/);
    const { body } = await service.send(rpc('get_current_time'), { token: tokens[3] });
    expect(body.error.message).toMatch(/^DENIED/);
  });

  test('names the profile that a token has from --profile, when it refuses', async () => {
    const home = scratchHome({ profiles: { narrow: {} } });
    const service = await startService(home, { args: ['--profile', 'narrow'] });
    const { status, body } = await get(service, '/metrics', { token: service.token });
    expect(status).toBe(403);
    expect(body.error.message).toMatch(/^The profile "narrow" cannot read metrics/);
  });

  test('counts calls by tool and status, under no name that a caller made up', async () => {
    const service = await startService(scratchHome());
    const { call } = await service.connect();
    await call('get_current_time');
    await expect(call('json_parse')).rejects.toThrow(/INVALID_ARGUMENTS/);
    for (const name of ['made_up', 'made_up"} 1\nforged 1'])
      await expect(call(name)).rejects.toThrow();

    const { body } = await get(service, '/metrics', { token: service.token });
    expect(body.match(/^toolgate_(calls|healthy|sessions).*/gm)).toEqual([
      'toolgate_calls_total{tool="get_current_time",status="OK"} 1',
      'toolgate_calls_total{tool="json_parse",status="INVALID_ARGUMENTS"} 1',
      'toolgate_calls_total{tool="(unknown)",status="INVALID_ARGUMENTS"} 2',
      'toolgate_calls_in_flight 0',
      'toolgate_healthy 1',
      'toolgate_sessions 1',
    ]);
    expect(body).toContain('toolgate_call_duration_seconds_count{tool="get_current_time"} 1');
    expect(body).not.toContain('made_up');
  });

  test('has a bounded number of series, however many tools come and go', async () => {
    const metrics = openMetrics();
    for (let count = 0; count < MAX_TOOL_LABELS + 50; count++) {
      const call = { request_id: '', method: 'tools/call', tool: `t${count}`, started: 0 };
      metrics.observe(call)({ status: 'OK', duration_ms: 1 });
    }
    const page = await metrics.render({ isHealthy: true, tools: 0, sessions: 0 });
    expect(page.match(/^toolgate_calls_total/gm)).toHaveLength(MAX_TOOL_LABELS + 1);
    expect(page).toContain('{tool="(other)",status="OK"} 50');
  });
});

test('every call is a line of JSON in the log, even one that cannot be audited', async () => {
  const home = scratchHome();
  writeFileSync(home.audit, '');
  const service = await startService(home);
  await service.send(rpc('get_current_time'));
  rmSync(home.audit);
  await service.send(rpc('json_parse', { text: '"private words"' }));
  const [{ request_id, status }] = await auditOf(home);
  const duration_ms = expect.any(Number);
  await eventually(() =>
    expect(recordsOf(service).filter((record) => record.request_id)).toMatchObject([
      { tool_name: 'get_current_time', status: 'FAILED', duration_ms, level: 'error' },
      { tool_name: 'json_parse', status, duration_ms, request_id, caller: 'alice' },
    ]),
  );
  expect(service.log()).not.toContain('private words');
});
