import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { openResults } from '../../../src/store/results.ts';
import { connect } from '../../support/client.ts';
import { allowing, startEngine } from '../../support/engine.ts';
import { auditOf, configure, everythingIn, scratchHome } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { storeInFile, TRACES, VALUE } from '../../support/secrets.ts';

const secret = 'api';
const FRESH = { 'cache-control': 'max-age=600' };
const tokenOf = (request) => request.headers.authorization?.slice('Bearer '.length) ?? 'none';

/** An origin, and an engine with a secret bound to it. */
async function setUp(handler?, { setting = {}, others = [], path = '', more = {} } = {}) {
  const origin = await startOrigin(handler);
  const config = {
    ...allowing(origin, ...others),
    secrets: { api: { origins: [origin.url + path], env: 'API_TOKEN', ...setting } },
    ...more,
  };
  const env = { API_TOKEN: VALUE };
  return { origin, config, env, ...startEngine(config, { env }) };
}

describe('attaching', () => {
  test.each([
    ['a bearer token', {}, 'authorization', `Bearer ${VALUE}`],
    ['a Basic password', { user: 'ann' }, 'authorization', `Basic ${btoa(`ann:${VALUE}`)}`],
    ['a named header', { header: 'X-API-Key' }, 'x-api-key', VALUE],
    [
      'a prefixed header',
      { header: 'Authorization', prefix: 'Token ' },
      'authorization',
      `Token ${VALUE}`,
    ],
  ])('as %s, in place of what the caller put there', async (_how, setting, name, sent) => {
    const { origin, http } = await setUp(undefined, { setting });
    await http(origin.url, { secret, headers: { [name]: 'YOUR_TOKEN' } });
    expect(origin.requests[0].headers[name]).toBe(sent);
  });

  test('as a query parameter, which the result does not show', async () => {
    const { origin, http } = await setUp(undefined, { setting: { query: 'key' } });
    const result = await http(`${origin.url}/?a=%7e+b&k%65y=mine`, { secret });
    expect(origin.requests[0].url).toMatch(/^\/\?a=%7e\+b&key=[^&]+$/);
    expect(new URL(origin.requests[0].url, origin.url).searchParams.get('key')).toBe(VALUE);
    expect(JSON.stringify(result)).not.toMatch(TRACES);
  });

  test('not unless the call names it', async () => {
    const { origin, http } = await setUp();
    await http(origin.url, { secret });
    await http(origin.url);
    await http(origin.url, { secret: '' });
    expect(origin.requests.map(tokenOf)).toEqual([VALUE, 'none', 'none']);
  });

  test('a value that no header can carry is a fault of the settings', async () => {
    const { origin, http, env } = await setUp();
    env.API_TOKEN = `${VALUE}\r\nX-Admin: 1`;
    const failure = await http(origin.url, { secret }).catch(String);
    expect(failure).toMatch(/CONFIG: .*line break/);
    expect(failure).not.toMatch(TRACES);
    expect(origin.connections()).toBe(0);
  });

  test('on a redirect, only to the hops that it is bound to', async () => {
    const other = await startOrigin((_request, response) =>
      response.writeHead(302, { location: `${origin.url}/v1/back` }).end(),
    );
    const next = { '/v1/a': '/v1/b', '/v1/b': '/public', '/public': other.url };
    const { origin, http } = await setUp(
      ({ url }, response) =>
        response.writeHead(next[url] ? 307 : 200, next[url] ? { location: next[url] } : {}).end(),
      { others: [other], path: '/v1' },
    );
    await http(`${origin.url}/v1/a`, { secret });
    expect(origin.requests.map(tokenOf)).toEqual([VALUE, VALUE, 'none', VALUE]);
    expect(other.requests.map(tokenOf)).toEqual(['none']);
  });

  test('a redirect that repeats the query does not carry it to another origin', async () => {
    const other = await startOrigin();
    const { origin, http, home } = await setUp(
      ({ url }, response) => {
        const location = url.startsWith('/a') ? url.replace('/a', '/b') : other.url + url;
        response.writeHead(301, { location, ...FRESH }).end();
      },
      { setting: { query: 'x' }, others: [other] },
    );
    const result = await http(`${origin.url}/a`, { secret });
    expect(new URL(origin.requests[1].url, origin.url).searchParams.getAll('x')).toEqual([VALUE]);
    expect(other.requests[0].url).toBe('/b?x=[redacted]');
    expect(JSON.stringify(result) + everythingIn(home)).not.toMatch(TRACES);
  });
});

describe('refusing', () => {
  test('any other origin or path, before a connection or a DNS query', async () => {
    const other = await startOrigin();
    const { origin, http, lookups, home } = await setUp(undefined, {
      others: [other],
      path: '/v1',
    });
    for (const url of [other.url, 'https://elsewhere.test/v1', `${origin.url}/v1/..%2Fadmin`]) {
      await expect(http(url, { secret })).rejects.toThrow(/^DENIED: .*bound to http:.*\/v1/);
    }
    expect([lookups, origin.connections(), other.connections()]).toEqual([[], 0, 0]);
    expect((await auditOf(home))[0]).toMatchObject({
      verdict: 'deny',
      rule: 'secrets.api.origins',
    });
  });

  test.each(['Host', 'X-Forwarded-Host', 'X-Original-URL', 'Forwarded'])(
    'a %s header',
    async (name) => {
      const { origin, http } = await setUp();
      const headers = { [name]: 'elsewhere.test' };
      await expect(http(origin.url, { secret, headers })).rejects.toThrow(/^DENIED: .*header/);
      expect(origin.connections()).toBe(0);
      expect((await http(origin.url, { secret, headers: { host: origin.host } })).status).toBe(200);
    },
  );

  test('a bound origin that the network policy does not allow', async () => {
    const { origin, http } = await setUp(undefined, { more: { network: {} } });
    await expect(http(origin.url, { secret })).rejects.toThrow(/^DENIED: .*network\.allow/);
    expect(origin.connections()).toBe(0);
  });

  test('an unknown name, which is not repeated or audited', async () => {
    const { origin, http, home } = await setUp();
    const failure = await http(origin.url, { secret: VALUE }).catch(String);
    expect(failure).toMatch(/INVALID_ARGUMENTS: .*Known names: api/);
    expect(failure + everythingIn(home)).not.toMatch(TRACES);
  });

  test('a name when there are no secrets, and does not send the request without it', async () => {
    const origin = await startOrigin();
    const { http } = startEngine(allowing(origin));
    await expect(http(origin.url, { secret })).rejects.toThrow(/Set Secret/);
    expect(origin.connections()).toBe(0);
  });
});

describe('masking', () => {
  test('an echo in the headers and the body; the audit has the name alone', async () => {
    const { origin, http, home } = await setUp(({ headers }, response) =>
      response
        .writeHead(200, { 'x-seen': headers.authorization, ...FRESH })
        .end(JSON.stringify(headers)),
    );
    const result = await http(origin.url, { secret });
    expect(result.headers['x-seen']).toBe('Bearer [redacted]');
    expect(JSON.parse(result.body).authorization).toBe('Bearer [redacted]');
    expect(await auditOf(home)).toMatchObject([{ secret, arguments: { secret } }]);
    expect(everythingIn(home)).not.toMatch(TRACES);
  });

  test('the Basic credentials as they were sent', async () => {
    const { origin, http } = await setUp(
      ({ headers }, response) => response.end(`(${headers.authorization})`),
      {
        setting: { user: 'ann' },
      },
    );
    expect((await http(origin.url, { secret })).body).toBe('(Basic [redacted])');
  });

  test('an echo that arrives a byte at a time', async () => {
    const { origin, http } = await setUp(async (request, response) => {
      for (const character of `(${tokenOf(request)}) Zq7`) {
        response.write(character);
        await sleep(1);
      }
      response.end();
    });
    expect((await http(origin.url, { secret })).body).toBe('([redacted]) Zq7');
  });

  test.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
  ])('throughout a large %s body, and so behind its handle', async (coding, compress) => {
    const page = (token) => `${'x'.repeat(65_521)}${token}`.repeat(80);
    const { origin, http, home } = await setUp(
      reply(compress(page(VALUE)), { 'content-encoding': coding }),
    );
    const { handle } = await http(origin.url, { secret });
    const { bytes } = await openResults(home).read(handle);
    expect(bytes.toString().replaceAll(/x+/g, 'x')).toBe('x[redacted]'.repeat(80));
    expect(bytes.length).toBe(page('[redacted]').length);
  });

  test('an echo that a broken connection cuts short', async () => {
    const { origin, http } = await setUp((request, response) =>
      response.write(`token ${tokenOf(request).slice(0, -1)}`, () => response.destroy()),
    );
    expect(await http(origin.url, { secret })).toMatchObject({
      body: 'token [redacted]',
      truncated: true,
    });
  });

  test('an echo that lies across the size limit', async () => {
    const { origin, http } = await setUp(reply('.'.repeat(1014) + VALUE.repeat(3)), {
      more: { results: { maxMegabytes: 1 / 1024 } },
    });
    expect(await http(origin.url, { secret })).toMatchObject({
      body: `${'.'.repeat(1014)}[redacted]`,
      truncated: true,
    });
  });

  test('a Location that leads to a refusal', async () => {
    const location = `http://elsewhere.test/${encodeURIComponent(VALUE)}`;
    const { origin, http, home } = await setUp(reply('', { location }, 302));
    const failure = await http(origin.url, { secret }).catch(String);
    expect(failure).toContain('DENIED: GET http://elsewhere.test/[redacted]');
    expect(failure + everythingIn(home)).not.toMatch(TRACES);
  });

  /** Shows the tokens that it has been sent, at /log. */
  function requestLog() {
    const tokens = [];
    return (request, response) => {
      if (request.url !== '/log') tokens.push(tokenOf(request));
      response.writeHead(200, FRESH).end(tokens.join());
    };
  }

  test('in a later call with no secret, even once the secret is changed or removed', async () => {
    const { origin, http, home, env } = await setUp(requestLog(), { path: '/v1' });
    await http(`${origin.url}/v1`, { secret });
    env.API_TOKEN = 'the-second-value';
    await http(`${origin.url}/v1`, { secret });
    expect((await http(`${origin.url}/log`)).body).toBe('[redacted],[redacted]');
    configure(home, allowing(origin));
    expect((await http(`${origin.url}/log`)).body).toBe('[redacted],[redacted]');
  });

  test('an echo from before the value was loaded is not stored on disk or served again', async () => {
    const { origin, http, home } = await setUp(reply(`log: ${VALUE}`, FRESH));
    await http(`${origin.url}/log`);
    expect(everythingIn(home)).not.toMatch(TRACES);
    await http(origin.url, { secret });
    expect((await http(`${origin.url}/log`)).body).toBe('log: [redacted]');
  });

  test('in a stream that was open before the value was loaded', async () => {
    let follower;
    const { origin, http } = await setUp((request, response) => {
      if (request.url === '/follow') return response.write('log: ', () => (follower = response));
      follower.end(tokenOf(request));
      return response.end();
    });
    const following = http(`${origin.url}/follow`);
    await vi.waitUntil(() => follower);
    await http(origin.url, { secret });
    expect((await following).body).toBe('log: [redacted]');
  });

  test('the origin is not asked for a slice, or for a coding that would hide an echo', async () => {
    const other = await startOrigin();
    const { origin, http } = await setUp(undefined, { others: [other] });
    const headers = { range: 'bytes=3-9', 'accept-encoding': 'compress' };
    await http(origin.url, { headers });
    await http(origin.url, { headers, secret });
    await http(origin.url, { headers: { range: '0-9' }, secret });
    await http(other.url, { headers });
    expect(origin.requests.map((seen) => seen.headers.range)).toEqual([
      undefined,
      undefined,
      '0-9',
    ]);
    expect(origin.requests[1].headers['accept-encoding']).toBe('gzip, deflate, br');
    expect(other.requests[0].headers).toMatchObject(headers);
  });

  test('an unrelated origin cannot test guesses by which are masked', async () => {
    const other = await startOrigin(reply('letmein hunter22'));
    const { origin, http, env } = await setUp(undefined, { others: [other] });
    env.API_TOKEN = 'hunter22';
    await http(origin.url, { secret });
    expect((await http(other.url)).body).toBe('letmein hunter22');
  });
});

test('a response is cached in memory, for that value alone', async () => {
  const origin = await startOrigin((_request, response) =>
    response.writeHead(200, FRESH).end(`private page ${origin.requests.length}`),
  );
  const { http, home } = startEngine({
    ...allowing(origin),
    secrets: { api: { origins: [origin.url] } },
  });
  await storeInFile(home, secret, 'the-first-value');
  expect(await http(origin.url, { secret })).toMatchObject({
    cache: 'miss',
    body: 'private page 1',
  });
  expect(await http(origin.url, { secret })).toMatchObject({
    cache: 'hit',
    body: 'private page 1',
  });
  expect((await http(origin.url)).body).toBe('private page 2');
  await storeInFile(home, secret, 'the-second-value');
  expect((await http(origin.url, { secret })).body).toBe('private page 3');
  expect(everythingIn(home)).not.toContain('private page');
});

test('a client learns the names once there are any, and the log never has a value', async () => {
  const origin = await startOrigin((request, response) => response.end(tokenOf(request)));
  const home = scratchHome(allowing(origin));
  const server = await connect(home, { env: { API_TOKEN: VALUE } });
  const { client, log } = server;
  const argument = async (): Promise<any> =>
    (await client.listTools()).tools.find(({ name }) => name === 'http_request').inputSchema
      .properties.secret;
  expect(await argument()).toBeUndefined();

  const changed = new Promise((done) =>
    client.setNotificationHandler('notifications/tools/list_changed', done),
  );
  configure(home, {
    ...allowing(origin),
    secrets: { api: { origins: [origin.url], env: 'API_TOKEN' }, db: {} },
  });
  await changed;
  expect((await argument()).description).toContain(`: api (for ${origin.url}).`);
  expect((await server.call('http_request', { url: origin.url, secret })).body).toBe('[redacted]');
  expect(log()).not.toMatch(TRACES);
});
