import { once } from 'node:events';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { createToken } from '../../src/store/tokens.ts';
import { createAuthority } from '../support/authority.ts';
import { runCli } from '../support/client.ts';
import { allowing } from '../support/engine.ts';
import { scratchDirectory, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { eventually, startService } from '../support/service.ts';
import { startRedis } from './support/redis.ts';

const FRESH = { 'cache-control': 'max-age=7200' };
const PASSWORD = 'hunter2/@hunter2';

/** Replicas that have nothing in common but their settings, their tokens and Redis. */
function fleet(config) {
  const seed = scratchHome();
  const [alice, bob] = [createToken(seed, 'alice'), createToken(seed, 'bob')];

  return async function replica(env = {}) {
    const home = scratchHome(config);
    cpSync(seed.tokens, home.tokens, { recursive: true });
    const service = await startService(home, { name: '', env });
    const as = async (token) => (await service.connect({ era: 'new', token })).call;
    const call = await as(alice);
    const http = (url, more = {}) => call('http_request', { url, ...more });
    const health = async () => (await fetch(new URL('/health', service.url))).status;
    return { ...service, home, call, http, health, asBob: () => as(bob) };
  };
}

async function twoReplicas(handler, settings = {}) {
  const [redis, origin] = [await startRedis(), await startOrigin(handler)];
  const replica = fleet({ ...allowing(origin), redis: { url: redis.url }, ...settings });
  const [a, b] = await Promise.all([replica(), replica()]);
  return { redis, origin, replica, a, b };
}

test('replicas share one limit exactly, whatever their clocks say, and past the loss of one', async () => {
  const { origin, replica, a } = await twoReplicas(reply('ok'), {
    rateLimits: { http_request: '40/h' },
  });
  const skew = join(scratchDirectory(), 'skew.mjs');
  writeFileSync(skew, 'const { now } = Date; Date.now = () => now() + 2 * 3_600_000;');
  const ahead = await replica({ NODE_OPTIONS: `--import=${pathToFileURL(skew).href}` });

  const outcomes = await Promise.allSettled(
    Array.from({ length: 120 }, (_, index) => (index % 2 ? a : ahead).http(origin.url)),
  );
  const refusals = outcomes.flatMap((one) => (one.status === 'rejected' ? one.reason.message : []));
  expect(origin.requests).toHaveLength(40);
  expect(refusals).toEqual(
    Array(80).fill(expect.stringMatching(/^RATE_LIMITED.*Retry after 3[56]\d\d/)),
  );

  a.child.kill('SIGKILL');
  await expect((await replica()).http(origin.url)).rejects.toThrow('RATE_LIMITED');
});

test('replicas share one cache, and a write on either invalidates for both', async () => {
  let version = 1;
  const { origin, a, b } = await twoReplicas(({ method }, response) => {
    if (method === 'PUT') version++;
    response.writeHead(200, FRESH).end(`v${version}`);
  });
  expect(await a.http(origin.url)).toMatchObject({ cache: 'miss', body: 'v1' });
  expect(await b.http(origin.url)).toMatchObject({ cache: 'hit', body: 'v1' });
  await b.http(origin.url, { method: 'PUT' });
  expect(await a.http(origin.url)).toMatchObject({ cache: 'miss', body: 'v2' });

  a.child.kill('SIGKILL');
  expect(await b.http(origin.url)).toMatchObject({ cache: 'hit', body: 'v2' });
  expect(origin.requests).toHaveLength(3);
  expect([a, b].filter(({ home }) => existsSync(home.cache) || existsSync(home.limits))).toEqual(
    [],
  );
});

test('a credentialed response stays in its replica, and any replica can invalidate it', async () => {
  const { redis, origin, a, b } = await twoReplicas(reply('my salary', FRESH));
  const url = `${origin.url}/payroll`;
  const signed = { headers: { authorization: 'Bearer abcdef123456' } };
  await a.http(url, signed);
  expect(await a.http(url, signed)).toMatchObject({ cache: 'hit', body: 'my salary' });
  expect(await b.http(url, signed)).toMatchObject({ cache: 'miss' });
  expect(await redis.contents()).toMatch(/:stamp/);
  expect(await redis.contents()).not.toMatch(/salary|payroll|abcdef123456/);

  await b.http(url, { method: 'DELETE' });
  expect(await a.http(url, signed)).toMatchObject({ cache: 'miss' });
});

test.each([3000, 400_000])(
  'a result of %i lines outlives its replica, for its caller only',
  async (count) => {
    const text = Array.from({ length: count }, (_, index) => `plain line ${index}\n`).join('');
    const { redis, origin, a, b } = await twoReplicas(
      reply(text, { 'content-type': 'text/plain' }),
    );
    const { handle } = await a.http(origin.url);
    a.child.kill('SIGKILL');

    for (const offset of [0, Math.min(65_530, text.length - 99), text.length - 50]) {
      const { body, next_offset } = await b.call('read_result', { handle, offset });
      expect(body).toBe(text.slice(offset, next_offset));
    }
    await expect((await b.asBob())('read_result', { handle })).rejects.toThrow('handle is unknown');
    const stored = await redis.contents();
    expect(stored.length).toBeGreaterThan(text.length * 0.99);
    expect([stored.includes('plain line'), stored.includes(handle.slice(4))]).toEqual([
      false,
      false,
    ]);
    expect(await redis.keys('toolgate:*')).toHaveLength((await redis.keys()).length);
    const lives = await Promise.all(
      (await redis.keys('*results*')).map((key) => redis.ask('TTL', key)),
    );
    expect(lives.map(Number)).toEqual(Array(3).fill(expect.closeTo(86_400, -3)));
  },
);

test('while Redis is down limits fail closed and the cache is bypassed, until it is back', async () => {
  let version = 1;
  const { redis, origin, a, b } = await twoReplicas(
    ({ method, url }, response) => {
      if (method === 'PUT') version++;
      response.writeHead(200, FRESH).end(url === '/long' ? 'long '.repeat(9000) : `v${version}`);
    },
    { rateLimits: { http_request: 'off', get_current_time: '100/s' } },
  );
  await a.http(origin.url);
  await redis.ask('SAVE');
  await redis.stop();

  await eventually(() =>
    expect(a.call('get_current_time')).rejects.toThrow(
      'FAILED: The call was not made, because its rate limit cannot be checked (Redis cannot be reached: ECONNREFUSED). Retry in a few seconds.',
    ),
  );
  await eventually(async () => expect(await a.health()).toBe(503));
  const bypassed = await a.http(origin.url);
  expect(bypassed).toMatchObject({ cache: 'bypass', body: 'v1' });
  expect(JSON.stringify(bypassed)).toContain('Redis cannot be reached');
  const { handle } = await a.http(`${origin.url}/long`);
  expect((await a.call('read_result', { handle })).body).toMatch(/^long/);
  await expect(b.call('read_result', { handle })).rejects.toThrow('The result cannot be read now');
  await b.http(origin.url, { method: 'PUT' });
  expect(await runCli(a.home, 'doctor')).toMatchObject({
    stdout: expect.stringMatching(/^FAIL +store +Redis cannot be reached/m),
  });

  await redis.start();
  for (const { call } of [a, b]) await eventually(() => call('get_current_time'));
  await eventually(async () => expect(await a.health()).toBe(200));
  // Redis came back with v1, which the write during the outage had made stale.
  expect(await a.http(origin.url)).toMatchObject({ cache: 'miss', body: 'v2' });
  expect(await b.http(origin.url)).toMatchObject({ cache: 'hit', body: 'v2' });
  await eventually(() => expect(a.log()).toMatch(/"error".*ECONNREFUSED[^]*Redis is back/));
});

test('a Redis that hangs is given up on, and taken back when it answers', async () => {
  const { redis, origin, a } = await twoReplicas(reply('ok'));
  await a.http(origin.url);
  redis.signal('SIGSTOP');
  await expect(a.http(origin.url)).rejects.toThrow('Redis gave no answer for 2 s');
  await expect(a.http(origin.url, { timeout: 1 })).rejects.toThrow('Redis gave no answer');
  expect(origin.requests).toHaveLength(1);
  redis.signal('SIGCONT');
  await eventually(() => a.http(origin.url));
});

test('the audit goes to the log, and no call is made while the log is not read', async () => {
  const { origin, a } = await twoReplicas(reply('ok'), { rateLimits: { http_request: 'off' } });
  const records = (event) =>
    a
      .log()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter((line) => line.event === event);

  a.child.stderr.pause();
  let made = 0;
  const flood = async () => {
    for (; ; made++) await a.http(origin.url, { query: { filler: 'a b '.repeat(200) } });
  };
  await expect(flood()).rejects.toThrow('could not be audited: the log stream has not been read');
  expect(origin.requests).toHaveLength(made);

  a.child.stderr.resume();
  await eventually(() => a.http(origin.url));
  const succeeded = () => records('end').filter(({ status }) => status === 'OK');
  await eventually(() => expect(succeeded()).toHaveLength(made + 1));
  const ids = (event) => records(event).map(({ request_id }) => request_id);
  expect(ids('start')).toEqual(ids('end'));
  expect(records('start')[0]).toMatchObject({
    message: 'audit',
    caller: 'alice',
    tool_name: 'http_request',
  });
  expect(existsSync(a.home.audit)).toBe(false);
}, 90_000);

test('TLS is verified, with a client certificate, and the password shows nowhere', async () => {
  const ca = await createAuthority();
  const { certFile, keyFile } = await ca.issue();
  const { port } = await startRedis((port) =>
    [
      ['--port', '0', '--tls-port', `${port}`, '--tls-ca-cert-file', ca.certFile],
      ['--tls-cert-file', certFile, '--tls-key-file', keyFile, '--requirepass', PASSWORD],
    ].flat(),
  );
  const network = {
    caFiles: [ca.certFile],
    clientCertificates: [{ host: `127.0.0.1:${port}`, cert: certFile, key: keyFile }],
  };
  const rateLimits = { get_current_time: '9/s' };
  const urlWith = (password) => `rediss://:${encodeURIComponent(password)}@127.0.0.1:${port}/3`;

  const { call, log } = await fleet({
    network,
    rateLimits,
    secrets: { redis: { env: 'REDIS_PASSWORD' } },
    redis: { url: `rediss://127.0.0.1:${port}`, secret: 'redis' },
  })({ REDIS_PASSWORD: PASSWORD });
  await call('get_current_time');
  const good = await runCli(scratchHome({ network, redis: { url: urlWith(PASSWORD) } }), 'doctor');
  expect(good.stdout).toMatch(/^ok +store +Redis/m);
  const said = [log(), good];

  for (const [settings, cause] of [
    [{ network, redis: { url: urlWith('hunter2-wrong') } }, /WRONGPASS/],
    [{ network, redis: { url: `rediss://127.0.0.1:${port}` } }, /NOAUTH/],
    [{ redis: { url: urlWith(PASSWORD) } }, /CERT|UNABLE_TO_VERIFY/],
  ] as const) {
    const refused = await fleet({ rateLimits, ...settings })();
    const { message } = await refused.call('get_current_time').catch((error) => error);
    expect(message).toMatch(cause);
    await eventually(() => expect(refused.log()).toMatch(cause));
    said.push(message, refused.log(), await runCli(refused.home, 'doctor'));
  }
  expect(JSON.stringify(said)).not.toContain('hunter2');
}, 90_000);

test('a replica whose log is closed ends, so that it is started again', async () => {
  const { origin, a } = await twoReplicas(reply('ok'));
  a.child.stderr.destroy();
  await once(a.child.stderr, 'close');
  await expect(a.http(origin.url)).rejects.toBeInstanceOf(Error);
  expect(await a.exited).toEqual([1, null]);
  expect(origin.requests).toEqual([]);
});
