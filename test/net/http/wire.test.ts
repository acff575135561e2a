import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { allowing, startEngine } from '../../support/engine.ts';
import { configure } from '../../support/home.ts';
import { closedPort, listen, reply, startOrigin } from '../../support/origin.ts';

const TEXT = 'Grüße, 世界! '.repeat(200);
const PLAIN = { 'content-type': 'text/plain; charset=utf-8' };
const FORM = 'application/x-www-form-urlencoded';
const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1');

async function against(handler?, config = {}) {
  const origin = await startOrigin(handler);
  const { http, ...rest } = startEngine({ ...allowing(origin), ...config });
  const send = async (input, path = '/') => {
    await http(origin.url + path, input);
    return origin.requests.at(-1);
  };
  return { ...rest, origin, send, get: (input = {}) => http(origin.url, input) };
}

describe('a request', () => {
  test.each(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'])(
    'can be %s',
    async (method) => {
      expect((await (await against()).send({ method })).method).toBe(method);
    },
  );

  test('adds its query and leaves the one in the URL as it was', async () => {
    const query = { q: 'a b&c+é', tag: ['x', 2], none: null, on: true };
    const { url } = await (await against()).send({ query }, '/p?sig=a%2Fb~c&flag#part');
    expect(url).toBe('/p?sig=a%2Fb~c&flag&q=a%20b%26c%2B%C3%A9&tag=x&tag=2&on=true');
  });

  test.each([
    [{ body: { a: [1, null] } }, 'application/json', '{"a":[1,null]}'],
    [{ body: '{"id": 9007199254740993}' }, 'application/json', '{"id": 9007199254740993}'],
    [{ body: 'héllo' }, 'text/plain; charset=utf-8', 'héllo'],
    [
      { body: '<a/>', headers: { 'Content-Type': 'text/xml', 'Content-Length': '1' } },
      'text/xml',
      '<a/>',
    ],
    [{ body: { a: 'x y', b: [1, 2] }, headers: { 'content-type': FORM } }, FORM, 'a=x+y&b=1&b=2'],
    [{ body: '{"a": "&"}', headers: `{"content-type": "${FORM}"}` }, FORM, 'a=%26'],
  ])('sends %j', async (input, type, body) => {
    expect(await (await against()).send({ method: 'POST', ...input })).toMatchObject({
      body,
      headers: { 'content-type': type },
    });
  });

  test('sends a multipart form with a file', async () => {
    const file = { filename: 'a "b".bin', base64: 'AP8=', type: 'image/png' };
    const { bytes, headers } = await (await against()).send({
      method: 'POST',
      headers: { 'Content-Type': 'multipart/form-data' },
      body: { note: 'é', file },
    });
    const form: any = await new Response(bytes, {
      headers: { 'content-type': headers['content-type'] },
    }).formData();
    expect([form.get('note'), form.get('file').name, form.get('file').type]).toEqual([
      'é',
      file.filename,
      'image/png',
    ]);
    expect([...new Uint8Array(await form.get('file').arrayBuffer())]).toEqual([0, 255]);
  });

  test('turns the user part of a URL into Basic credentials', async () => {
    const { origin, get } = await against();
    const { url } = await get({ url: `http://me:p%40ss@${origin.host}/` });
    expect([url, origin.requests[0].headers.authorization]).toEqual([
      `${origin.url}/`,
      `Basic ${btoa('me:p@ss')}`,
    ]);
  });

  test('has no body if it is a GET and the body is an empty object', async () => {
    const { get, origin } = await against();
    await get({ body: {} });
    await get({ method: 'POST', body: {} });
    expect(origin.requests.map(({ body }) => body)).toEqual(['', '{}']);
  });

  test.each([
    [{ url: 'example.com/x' }, 'must be absolute'],
    [{ url: 'localhost:3000/x' }, 'must be absolute'],
    [{ url: 'me:pw@a.test/x' }, 'must be absolute'],
    [{ url: 'https://me:p/w@a.test/' }, 'percent-encode'],
    [{ headers: { a: 'x\r\nb: y' } }, 'line break'],
    [{ headers: { 'a b': 'x' } }, 'HTTP forbids'],
    [{ method: 'POST', body: { id: 2 ** 60 } }, 'Give body as a string'],
    [
      {
        method: 'POST',
        headers: { 'content-type': 'multipart/form-data' },
        body: '{"id":9007199254740993}',
      },
      'body.id has a number too large to arrive here exactly. Give it as a string',
    ],
    [{ timeout: 30_000 }, 'up to 600'],
  ])('with %j is not sent', async (input, message) => {
    const { get, origin } = await against();
    await expect(get(input)).rejects.toThrow(new RegExp(`^INVALID_ARGUMENTS: .*${message}`));
    expect(origin.connections()).toBe(0);
  });
});

describe('a response', () => {
  test.each([422, 500])('of %i is a result, with its headers and body', async (status) => {
    const { get } = await against(
      reply('{"error":"no"}', { 'x-trace': 't', 'set-cookie': ['a=1', 'b=2'] }, status),
    );
    expect(await get()).toMatchObject({
      status,
      body: '{"error":"no"}',
      headers: { 'x-trace': 't', 'set-cookie': 'a=1\nb=2' },
    });
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['Deflate', deflateRawSync],
    ['br', brotliCompressSync],
    ['deflate, br', (text) => brotliCompressSync(deflateSync(text))],
    ['identity', (text) => text],
  ])('in %s is the same text', async (encoding, compress) => {
    const { get } = await against(
      reply(compress(TEXT), { ...PLAIN, 'content-encoding': encoding }),
    );
    expect(await get()).toMatchObject({ body: TEXT, truncated: false });
    expect(await get({ method: 'HEAD' })).toMatchObject({ body: '', truncated: false });
  });

  test.each([
    ['is not gzip', Buffer.from('not gzip'), ''],
    ['stops short', gzipSync('all of it').subarray(0, -4), 'all of it'],
  ])('that claims gzip but %s is marked as cut', async (_how, bytes, body) => {
    const { get } = await against(reply(bytes, { ...PLAIN, 'content-encoding': 'gzip' }));
    expect(await get()).toMatchObject({
      body,
      truncated: true,
      cut: expect.stringContaining('not valid gzip'),
    });
  });

  const lines = Array.from({ length: 40_000 }, (_, index) => `line ${index}\n`).join('');
  const named = (plain) =>
    Buffer.concat([
      Buffer.from([0x1f, 0x8b, 8, 4 | 8 | 16, 0, 0, 0, 0, 0, 3, 2, 0, 0, 0]),
      Buffer.from('name\0comment\0'),
      plain.subarray(10),
    ]);

  test.each([
    ['a short one', TEXT, (bytes) => bytes, '\r\n'],
    ['one of many chunks', lines, (bytes) => bytes, '<!-- served in 3 ms -->'],
    ['one with a name', TEXT, named, 'junk'],
    ['one that is followed by a single byte', TEXT, (bytes) => bytes, '\n'],
  ])('in gzip is whole in spite of junk after it: %s', async (_which, text, change, junk) => {
    const bytes = Buffer.concat([change(gzipSync(text)), Buffer.from(junk)]);
    const { get } = await against(reply(bytes, { ...PLAIN, 'content-encoding': 'gzip' }), {
      results: { replyKilobytes: 1000 },
    });
    expect(await get()).toMatchObject({ body: text, truncated: false });
  });

  test.each([
    ['a wrong checksum', [gzipSync('a').fill(1, 13, 14), Buffer.from('junk')]],
    ['a damaged second member', [gzipSync('a'), gzipSync('b').fill(0xff, 10)]],
  ])('in gzip with %s is marked as cut', async (_what, parts) => {
    const { get } = await against(
      reply(Buffer.concat(parts), { ...PLAIN, 'content-encoding': 'gzip' }),
    );
    expect((await get()).cut).toContain('not valid gzip');
  });

  test('is limited in decoded bytes, so a compression bomb is cut', async () => {
    const bomb = Buffer.concat(Array(1000).fill(gzipSync('a'.repeat(2 ** 22))));
    const { get, origin } = await against(reply(bomb, { ...PLAIN, 'content-encoding': 'gzip' }), {
      results: { maxMegabytes: 5 },
    });
    expect(await get()).toMatchObject({
      status: 200,
      truncated: true,
      cut: expect.stringContaining('5 MB'),
    });
    await vi.waitFor(() => expect(origin.openConnections()).toBe(0));
  });

  test('that stalls gives what came by the deadline', async () => {
    const { get, origin } = await against((_request, response) =>
      response.writeHead(200, { 'cache-control': 'max-age=60' }).write('data: one\n\n'),
    );
    expect(await get({ timeout: 1 })).toMatchObject({
      body: 'data: one\n\n',
      truncated: true,
      cut: 'the deadline passed',
      cache: 'bypass',
    });
    await vi.waitFor(() => expect(origin.openConnections()).toBe(0));
  });

  test('that never ends is cut at the size limit', async () => {
    const endless = (_request, response) => {
      const pour = () => {
        while (response.write('data: more\n\n'.repeat(1000)));
      };
      response.on('drain', pour);
      pour();
    };
    const { get } = await against(endless, { results: { maxMegabytes: 1 } });
    expect((await get()).cut).toContain('1 MB');
  });

  test('whose connection breaks gives what came', async () => {
    const { get } = await against((_request, response) =>
      response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy()),
    );
    expect(await get()).toMatchObject({
      body: 'half',
      truncated: true,
      cut: expect.stringContaining('broke'),
    });
  });
});

describe('connections', () => {
  test('are kept alive, and timed when they are made', async () => {
    const { get, origin } = await against();
    const [first, second] = [await get(), await get()];
    expect(origin.connections()).toBe(1);
    expect([Object.keys(first.timing), Object.keys(second.timing)]).toEqual([
      ['connect', 'wait', 'download'],
      ['wait', 'download'],
    ]);
  });

  test('are not reused once the settings change', async () => {
    const { get, origin, home } = await against();
    await get();
    configure(home, { ...allowing(origin), timeout: 9 });
    await get();
    expect(origin.connections()).toBe(2);
  });

  test('that the origin drops are retried for a GET, and never for a POST', async () => {
    let count = 0;
    const { get, origin } = await against((_request, response) =>
      ++count % 2 ? response.end('ok') : response.destroy(),
    );
    await get();
    expect((await get()).body).toBe('ok');
    await expect(get({ method: 'POST' })).rejects.toThrow(/^NETWORK: HTTP failed/);
    expect(origin.requests.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'POST']);
  });

  test.each(hasIpv6 ? ['127.0.0.1', '::1'] : ['127.0.0.1'])(
    'reach localhost on %s',
    async (address) => {
      const origin = await startOrigin(undefined, { address });
      const { http } = startEngine({ network: { allow: [`localhost:${origin.port}`] } });
      expect((await http(`http://localhost:${origin.port}/`)).body).toBe('ok');
      expect((await http(origin.url)).body).toBe('ok');
    },
  );

  test('go to the address that was checked, after one lookup', async () => {
    const origin = await startOrigin();
    const { http, lookups } = startEngine(
      { network: { allow: ['app.test'] } },
      { hosts: { 'app.test': ['127.0.0.1'] } },
    );
    expect((await http(`http://app.test:${origin.port}/`)).timing).toHaveProperty('dns');
    await expect(http('http://other.test/')).rejects.toThrow(/^DENIED/);
    expect([lookups, origin.requests[0].headers.host]).toEqual([
      ['app.test'],
      `app.test:${origin.port}`,
    ]);
  });

  test('are not made to a public name that resolves to this machine', async () => {
    const origin = await startOrigin();
    const { http } = startEngine(
      { network: { allow: ['*', origin.host] } },
      { hosts: { 'a.test': ['127.0.0.1'] } },
    );
    await expect(http(`https://a.test:${origin.port}/`)).rejects.toThrow(
      /^DENIED: .*resolves to 127.0.0.1/,
    );
    expect(origin.connections()).toBe(0);
  });

  test('cannot carry the Host header of a denied site', async () => {
    const origin = await startOrigin();
    const { http } = startEngine({ network: { allow: [origin.host], deny: ['secret.test'] } });
    await expect(http(origin.url, { headers: { Host: 'secret.test' } })).rejects.toThrow(/^DENIED/);
    await http(origin.url, { headers: { Host: 'open.test' } });
    expect(origin.requests.map(({ headers }) => headers.host)).toEqual(['open.test']);
  });
});

test('a failure names its layer and the next step', async () => {
  const garbage = await listen(createServer((socket) => socket.end('SSH-2.0-Server\r\n')));
  const plain = await startOrigin();
  const { http } = startEngine({ network: { allow: ['127.0.0.1'] } });
  await expect(http('https://nowhere.test/')).rejects.toThrow(
    /^NETWORK: DNS failed .*Check its spelling/,
  );
  await expect(http(`http://127.0.0.1:${await closedPort()}/`)).rejects.toThrow(
    /^NETWORK: connect failed .*service is running/,
  );
  await expect(http(`https://${plain.host}/`)).rejects.toThrow(
    /^NETWORK: TLS failed .*Try plain http/,
  );
  await expect(http(`http://${garbage.host}/`)).rejects.toThrow(
    /^NETWORK: HTTP failed .*not valid HTTP/,
  );
});

test('a host has a limit of its own, which cache hits do not use', async () => {
  const origin = await startOrigin(reply('ok', { 'cache-control': 'max-age=60' }));
  const { http, call } = startEngine({
    network: { allow: [origin.host], hostRateLimits: { '127.0.0.1': '2/h' } },
  });
  for (const path of ['/a', '/a', '/a', '/b']) await http(origin.url + path);
  await expect(http(`${origin.url}/c`)).rejects.toThrow(
    /^RATE_LIMITED: 127.0.0.1 is limited to 2\/h/,
  );
  await expect(call('tcp_connect', { host: 'localhost', port: origin.port })).rejects.toThrow(
    /^RATE_LIMITED/,
  );
});

test('a write that got no answer is said to have been sent, unless it was not', async () => {
  const origin = await startOrigin((_request, response) => response.destroy());
  const { http } = startEngine(allowing(origin));
  const failureOf = (method) => http(origin.url, { method }).catch(({ message }) => message);
  expect(await failureOf('POST')).toMatch(/^NETWORK.*POST was sent and may have taken effect/);
  expect(await failureOf('GET')).not.toMatch(/was sent/);
  origin.close();
  expect(await failureOf('POST')).toMatch(/refused(?!.*was sent)/);
});
