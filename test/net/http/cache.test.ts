import { afterEach, describe, expect, test, vi } from 'vitest';
import { allowing, startEngine } from '../../support/engine.ts';
import { everythingIn } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { startProxy } from '../../support/proxy.ts';

const FRESH = { 'cache-control': 'max-age=60' };
const LONG_AGO = 'Wed, 01 Jan 2020 00:00:00 GMT';

afterEach(() => vi.useRealTimers());
const skip = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toUTCString();

/** A public host is a name that only a loopback proxy knows, so nothing leaves this machine. */
async function site(handler, { isPublic = false, config = {} } = {}) {
  const origin = await startOrigin((request, response) =>
    handler(request, response.setHeader('date', inSeconds(0))),
  );
  const network = isPublic
    ? { allow: ['site.test'], proxy: (await startProxy(origin)).url }
    : allowing(origin).network;
  const { http, home } = startEngine({ network, ...config });
  const url = isPublic ? 'http://site.test/' : `${origin.url}/`;
  const get = (input = {}, signal?) => http(url, input, signal);
  return { origin, home, url, get, outcome: async (input?) => (await get(input)).cache };
}

describe('stated freshness', () => {
  test.each([
    [FRESH, 'hit'],
    [{ 'cache-control': 'Private, MAX-AGE="60", must-revalidate' }, 'hit'],
    [{ expires: inSeconds(3600) }, 'hit'],
    [{ ...FRESH, age: '50' }, 'hit'],
    [{ ...FRESH, age: '60' }, 'bypass'],
    [{ ...FRESH, date: LONG_AGO }, 'bypass'],
    [{ expires: '2099' }, 'bypass'],
    [{ 'cache-control': 'max-age=0', expires: inSeconds(3600) }, 'bypass'],
    [{ 'cache-control': 'x="max-age=60", no-cache' }, 'bypass'],
    [{ 'cache-control': 'max-age=60, No-Store' }, 'bypass'],
    [{ ...FRESH, vary: '*' }, 'bypass'],
  ])('of %j makes the second call a %s', async (headers, second) => {
    const { outcome, origin } = await site(reply('body', headers), { isPublic: true });
    await outcome();
    expect([await outcome(), origin.requests.length]).toEqual([second, second === 'hit' ? 1 : 2]);
  });

  test.each([
    [400, 'max-age=60', 'hit'],
    [500, 'max-age=60', 'hit'],
    [599, 'max-age=60', 'hit'],
    [404, 'max-age=60, must-understand', 'hit'],
    [599, 'max-age=60, must-understand', 'bypass'],
    [206, 'max-age=60', 'bypass'],
    [304, 'max-age=60', 'bypass'],
  ])('with status %i and "%s" makes the second call a %s', async (status, control, second) => {
    const { get } = await site(reply('', { 'cache-control': control }, status));
    await get();
    expect(await get()).toMatchObject({ status, cache: second });
  });

  test('gives the age, and runs out', async () => {
    const { get, outcome } = await site(reply('body', { ...FRESH, age: '10' }));
    expect(await outcome()).toBe('miss');
    skip(45);
    expect(await get()).toMatchObject({ cache: 'hit', age: 55, body: 'body' });
    skip(6);
    expect(await outcome()).toBe('miss');
  });

  test('is not trusted after the clock is set back', async () => {
    const { outcome } = await site(reply('body', FRESH));
    await outcome();
    skip(-3600);
    expect(await outcome()).toBe('miss');
  });

  test('gives way to the request', async () => {
    const { outcome } = await site(reply('body', FRESH));
    await outcome();
    skip(10);
    expect(await outcome({ cache_ttl: 20 })).toBe('hit');
    expect(await outcome({ cache_ttl: 5 })).toBe('miss');
    expect(await outcome({ cache_ttl: 0 })).toBe('bypass');
    expect(await outcome({ headers: { 'Cache-Control': 'no-cache' } })).toBe('miss');
    expect(await outcome({ headers: { Range: 'bytes=0-1' } })).toBe('bypass');
  });
});

describe('with no stated freshness', () => {
  test('a public response is kept for 300 s', async () => {
    const { outcome } = await site(reply('body'), { isPublic: true });
    await outcome();
    skip(295);
    expect(await outcome()).toBe('hit');
    skip(6);
    expect(await outcome()).toBe('miss');
  });

  test.each([
    [{}, {}, 200, 'not public'],
    [{ isPublic: true }, { headers: { 'X-Key': 'k' } }, 200, 'credentials'],
    [{ isPublic: true }, { query: { token: 't' } }, 200, 'credentials'],
    [{ isPublic: true }, {}, 202, 'status 202'],
    [{ isPublic: true }, {}, 404, 'status 404'],
    [{ isPublic: true, config: { cache: { defaultTtl: 0 } } }, {}, 200, 'defaultTtl'],
    [{ isPublic: true, config: { cache: { enabled: false } } }, {}, 200, 'cache.enabled'],
  ])('%j with %j and status %i is a bypass: %s', async (options, input, status, reason) => {
    const { get, origin } = await site(reply('body', {}, status), options);
    await get(input);
    expect(await get(input)).toMatchObject({
      cache: 'bypass',
      cache_reason: expect.stringContaining(reason),
    });
    expect(origin.requests).toHaveLength(2);
  });

  test('cache_ttl keeps a local response, but only for calls that give it', async () => {
    const { outcome } = await site(reply('body'));
    expect([
      await outcome({ cache_ttl: 60 }),
      await outcome({ cache_ttl: 60 }),
      await outcome(),
    ]).toEqual(['miss', 'hit', 'bypass']);
  });
});

describe('a stale response', () => {
  test.each([
    ['etag', '"v1"', 'if-none-match'],
    ['last-modified', LONG_AGO, 'if-modified-since'],
  ])('is revalidated by %s, and takes the new headers', async (name, value, condition) => {
    const { get, outcome } = await site(({ headers }, response) => {
      if (headers[condition] === value) response.writeHead(304, { ...FRESH, 'x-new': 'yes' }).end();
      else response.writeHead(200, { [name]: value, 'cache-control': 'no-cache' }).end('body');
    });
    await get();
    expect(await get()).toMatchObject({
      status: 200,
      body: 'body',
      cache: 'revalidated',
      headers: { 'x-new': 'yes' },
    });
    expect(await outcome()).toBe('hit');
  });

  test.each([
    ['max-age=1, stale-if-error=60', 10, 200],
    ['max-age=1, stale-if-error=60', 70, 500],
    ['max-age=1, stale-if-error=60, must-revalidate', 10, 500],
    ['max-age=1', 10, 500],
  ])('with "%s", %i s later and the origin failing, gives %i', async (control, later, status) => {
    let answer = reply('', { 'cache-control': control });
    const { get } = await site((request, response) => answer(request, response));
    await get();
    answer = reply('', {}, 500);
    skip(later);
    expect((await get()).status).toBe(status);
  });

  test('keeps the fields that describe its bytes, whatever a 304 says', async () => {
    const fields = (version) => ({ etag: `"${version}"`, 'content-md5': version });
    const { get } = await site(({ headers }, response) => {
      if (headers['if-none-match']) response.writeHead(304, fields('new')).end();
      else response.writeHead(200, fields('old')).end('old');
    });
    await get();
    expect(await get()).toMatchObject({ body: 'old', headers: fields('old') });
  });

  test('that may stand in is not replaced by an error that states freshness', async () => {
    let answer = reply('good', { 'cache-control': 'max-age=1, stale-if-error=60' });
    const { get } = await site((request, response) => answer(request, response));
    await get();
    answer = reply('bad', FRESH, 500);
    skip(5);
    expect([await get(), await get()]).toMatchObject([{ body: 'good' }, { body: 'good' }]);
  });

  test('stands in for an origin that is down, and says so', async () => {
    const { get, origin } = await site(
      reply('body', { 'cache-control': 'max-age=1, stale-if-error=60' }),
    );
    await get();
    origin.close();
    skip(5);
    expect(await get()).toMatchObject({
      body: 'body',
      cache_reason: expect.stringMatching(/^stale/),
    });
  });
});

describe('entries', () => {
  test('are apart for each set of headers, in any order or case', async () => {
    const { get } = await site(({ headers }, response) =>
      response.writeHead(200, FRESH).end(headers.authorization),
    );
    await get({ headers: { Authorization: 'a', Accept: 'x' } });
    expect(await get({ headers: { Authorization: 'b', Accept: 'x' } })).toMatchObject({
      body: 'b',
      cache: 'miss',
    });
    expect(await get({ headers: { accept: 'x', authorization: 'a' } })).toMatchObject({
      body: 'a',
      cache: 'hit',
    });
  });

  test('are shared by the processes of a home, and so is their invalidation', async () => {
    const { outcome, home, url, origin } = await site(reply('body', FRESH));
    const other = startEngine({}, { home });
    await outcome();
    expect((await other.http(url)).cache).toBe('hit');
    for (const method of ['POST', 'PUT']) {
      expect(await other.http(url, { method })).toMatchObject({
        cache: 'bypass',
        cache_reason: `${method} is never cached`,
      });
      expect(await outcome()).toBe('miss');
    }
    expect(origin.requests).toHaveLength(5);
  });

  test.each([
    [{ 'set-cookie': 'id=CANARY' }, 'Hello, CANARY'],
    [{ 'set-cookie2': 'id=CANARY' }, 'Hello, CANARY'],
    [{}, '{"access_token": "CANARY"}'],
  ])('that hand out a credential stay off the disk: %j %s', async (headers, body) => {
    const { outcome, home } = await site(reply(body, { ...FRESH, ...headers }));
    expect([await outcome(), await outcome()]).toEqual(['miss', 'hit']);
    expect(everythingIn(home)).not.toContain('CANARY');
  });

  test('that came with a cookie stay off the disk after a 304 with none', async () => {
    const { outcome, home } = await site(({ headers }, response) => {
      if (headers['if-none-match']) response.writeHead(304).end();
      else response.writeHead(200, { etag: '"1"', 'set-cookie': 'id=1' }).end('Hello, CANARY');
    });
    expect([await outcome(), await outcome()]).toEqual(['miss', 'revalidated']);
    expect(everythingIn(home)).not.toContain('CANARY');
  });

  test.each([
    [FRESH, 'id=1'],
    [{}, undefined],
  ])('with %j hand out the cookie %s again', async (headers, cookie) => {
    const { get } = await site(reply('', { ...headers, 'set-cookie': 'id=1' }), { isPublic: true });
    await get();
    const again = await get();
    expect([again.cache, again.headers['set-cookie']]).toEqual(['hit', cookie]);
  });

  test.each([
    ['', 'miss'],
    ['other', 'hit'],
  ])('after a read that a write to /%s overtook, the next read is a %s', async (path, next) => {
    let finishRead;
    const { get, outcome, url } = await site((request, response) => {
      if (finishRead) reply('new', FRESH)(request, response);
      finishRead ??= () => reply('old', FRESH)(request, response);
    });
    const read = get();
    await vi.waitUntil(() => finishRead);
    await get({ method: 'PUT', url: url + path });
    finishRead();
    await read;
    expect(await outcome()).toBe(next);
  });
});

describe('concurrent identical calls', () => {
  const slowly = (headers) => (_request, response) =>
    setTimeout(() => response.writeHead(200, headers).end(`${Math.random()}`), 100);

  test('make one origin request', async () => {
    const { get, origin } = await site(slowly(FRESH));
    const results = await Promise.all(Array.from({ length: 20 }, () => get()));
    expect([origin.requests.length, new Set(results.map(({ body }) => body)).size]).toEqual([1, 1]);
  });

  test('make one under cache_ttl, though a call without it could not be reused', async () => {
    const { get, origin } = await site(slowly({}));
    await get();
    await Promise.all(Array.from({ length: 5 }, () => get({ cache_ttl: 60 })));
    expect(origin.requests.length).toBe(2);
  });

  test('each get their own answer if it may not be stored', async () => {
    const { get } = await site(slowly({ 'cache-control': 'no-store' }));
    const results = await Promise.all(Array.from({ length: 5 }, () => get()));
    expect(new Set(results.map(({ body }) => body)).size).toBe(5);
  });

  test('go on, still as one request, when the first is cancelled', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const { get, origin } = await site(async (_request, response) =>
      response.writeHead(200, FRESH).end(await released),
    );
    const controller = new AbortController();
    const first = get({}, controller.signal);
    await vi.waitUntil(() => origin.requests.length);
    const others = Promise.all([get(), get()]);
    await new Promise((resolve) => setTimeout(resolve, 50));
    controller.abort();
    await expect(first).rejects.toThrow(/^CANCELLED/);
    release('body');
    expect(await others).toMatchObject([{ body: 'body' }, { body: 'body' }]);
    expect(origin.requests).toHaveLength(2);
  });
});

describe('an origin that asks for a pause', () => {
  test.each([
    [429, { 'retry-after': '30' }, 30],
    [503, { 'cache-control': 'no-store' }, 10],
  ])('with %i and %j is left alone for %i s', async (status, headers, seconds) => {
    const { get, origin } = await site(reply('busy', headers, status), { isPublic: true });
    await get();
    skip(seconds - 2);
    expect(await get({ cache_ttl: 0 })).toMatchObject({ status, body: 'busy', cache: 'hit' });
    skip(3);
    await get();
    expect(origin.requests).toHaveLength(2);
  });

  test('is not sent a repeated POST either', async () => {
    const { get, origin } = await site(reply('', {}, 429), { isPublic: true });
    await get({ method: 'POST' });
    await expect(get({ method: 'POST' })).rejects.toThrow(/^RATE_LIMITED: Nothing was sent/);
    expect(origin.requests).toHaveLength(1);
  });

  test("is asked again at once if it is the developer's own", async () => {
    const { get, origin } = await site(reply('', { 'retry-after': '30' }, 503));
    await get();
    await get();
    expect(origin.requests).toHaveLength(2);
  });
});
