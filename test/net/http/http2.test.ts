import { randomBytes } from 'node:crypto';
import { constants } from 'node:http2';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { createAuthority, startSecureOrigin } from '../../support/authority.ts';
import { runCli } from '../../support/client.ts';
import { startEngine } from '../../support/engine.ts';
import { reply } from '../../support/origin.ts';

const { NGHTTP2_CANCEL, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = constants;

afterEach(() => vi.useRealTimers());

/** The handlers answer one request each, and the last answers all that follow. */
async function site(...handlers) {
  const ca = await createAuthority();
  const origin = await startSecureOrigin(await ca.issue(), (request, response) => {
    response.stream.on('error', () => {});
    response.stream.session.on('error', () => {});
    return (handlers.length > 1 ? handlers.shift() : handlers[0])(request, response);
  });
  const { http, home } = startEngine({
    network: { allow: [origin.host], caFiles: [ca.certFile] },
    results: { replyKilobytes: 4096 },
    rateLimits: { http_request: 'off' },
  });
  return { origin, home, send: (input = {}, signal?) => http(origin.url, input, signal) };
}

const ok = reply('ok');
const whole = { status: 200, body: 'ok', truncated: false, protocol: 'HTTP/2' };
const POST = { method: 'POST', body: 'once' };

describe('GOAWAY', () => {
  test('between requests moves the next, even a POST, to a new connection', async () => {
    let session;
    const { send, origin } = await site((request, response) => {
      session = response.stream.session;
      ok(request, response);
    });
    await send();
    session.close();
    await vi.waitFor(() => expect(origin.openConnections()).toBe(0));
    expect(await send(POST)).toMatchObject(whole);
    expect([origin.connections(), origin.requests.length]).toEqual([2, 2]);
  });

  test.each(['before', 'during'])('%s a response lets it finish', async (when) => {
    const { send, origin } = await site((_request, response) => {
      if (when === 'during') response.write('o');
      response.stream.session.goaway();
      setTimeout(() => response.end(when === 'during' ? 'k' : 'ok'), 50);
    });
    expect([await send(POST), await send(POST)]).toMatchObject([whole, whole]);
    expect([origin.connections(), origin.requests.length]).toEqual([2, 2]);
  });
});

describe.each([
  ['GOAWAY with an error', ({ session }) => session.goaway(NGHTTP2_INTERNAL_ERROR)],
  ['a closed connection', ({ session }) => session.destroy()],
  ['a refused stream', (stream) => stream.close(NGHTTP2_REFUSED_STREAM)],
])('after %s', (_name, fail) => {
  const failing = (_request, response) => fail(response.stream);

  test('a GET on a kept connection is sent once more', async () => {
    const { send } = await site(ok, failing, ok);
    await send();
    expect(await send()).toMatchObject(whole);
  });

  test('a POST is never sent again', async () => {
    const { send, origin } = await site(ok, failing, ok);
    await send();
    await expect(send(POST)).rejects.toThrow(/^NETWORK: HTTP failed/);
    expect(origin.requests).toHaveLength(2);
  });
});

describe('a body', () => {
  test('that is large and compressed arrives whole, also with trailers after it', async () => {
    const text = randomBytes(1_500_000).toString('hex');
    const { send, origin } = await site((_request, response) => {
      response.writeHead(200, { 'content-encoding': 'gzip' }).addTrailers({ checked: 'yes' });
      response.end(gzipSync(text));
    });
    for (const _ of [1, 2]) {
      const { body, cut } = await send();
      expect([cut, body.length, body === text]).toEqual([undefined, text.length, true]);
    }
    expect(origin.connections()).toBe(1);
  });

  test('that is large and compressed arrives whole when the origin closes right after it', async () => {
    const text = randomBytes(400_000).toString('hex');
    const { send } = await site((_request, response) => {
      const { session } = response.stream;
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(text));
      session.close();
    });
    const { body, cut } = await send();
    expect([cut, body.length, body === text]).toEqual([undefined, text.length, true]);
  });

  test('is not missed in the answer to a HEAD', async () => {
    const { send } = await site(reply('', { 'content-length': 10 }));
    expect(await send({ method: 'HEAD' })).toMatchObject({ ...whole, body: '' });
  });

  test('that stops short of its length is marked as cut', async () => {
    const { send } = await site((_request, response) => {
      response.writeHead(200, { 'content-length': 10 });
      response.write('part', () => setTimeout(() => response.destroy(), 50));
    });
    expect(await send()).toMatchObject({ truncated: true, cut: expect.stringContaining('broke') });
  });

  test.each([
    ['a cancelled stream', (stream) => stream.close(NGHTTP2_CANCEL)],
    ['a failed stream', (stream) => stream.close(NGHTTP2_INTERNAL_ERROR)],
    ['a closed connection', (stream) => stream.session.destroy()],
  ])('that ends in %s is marked as cut', async (_name, fail) => {
    const { send } = await site((_request, response) => {
      response.write('part', () => setTimeout(fail, 50, response.stream));
    });
    expect(await send()).toMatchObject({ body: 'part', cut: expect.stringContaining('broke') });
  });

  test.each(['POST', 'DELETE', 'GET'])('of a %s is sent whole, with its length', async (method) => {
    const { send, origin } = await site(ok);
    const body = 'x'.repeat(500_000);
    expect(await send({ method, body })).toMatchObject(whole);
    const [{ bytes, headers }] = origin.requests;
    expect([bytes.length, headers['content-length']]).toEqual([500_000, '500000']);
  });
});

test('headers mean what they do in HTTP/1.1', async () => {
  const location = Buffer.from('/é').toString('latin1');
  const { send, origin } = await site(
    reply('', { location }, 302),
    reply('', { 'set-cookie': ['a=1', 'b=2'] }),
  );
  const headers = { Host: 'site.test', TE: 'gzip', 'Proxy-Connection': 'keep-alive' };
  expect((await send({ headers })).headers).toEqual({
    date: expect.any(String),
    'set-cookie': 'a=1\nb=2',
  });
  expect(origin.requests[1]).toMatchObject({
    url: '/%C3%A9',
    headers: { ':authority': 'site.test' },
  });
});

describe('idle connections', () => {
  test('are reused by the next burst, and closed after 30 s', async () => {
    const { send, origin } = await site(ok);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    for (const _ of [1, 2, 3]) await Promise.all(Array.from({ length: 8 }, () => send(POST)));
    expect(origin.connections()).toBeLessThanOrEqual(8);
    vi.advanceTimersByTime(30_000);
    vi.useRealTimers();
    await vi.waitFor(() => expect(origin.openConnections()).toBe(0));
  });

  test('do not keep the process alive', async () => {
    const { home, origin } = await site(ok);
    const input = JSON.stringify({ url: origin.url });
    expect(await runCli(home, 'call', 'http_request', input)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('HTTP/2'),
    });
  });
});
