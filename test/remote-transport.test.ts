import { describe, expect, test, vi } from 'vitest';
import { messageMeter } from '../src/net/http/message-meter.ts';
import { openMask } from '../src/upstream/mask.ts';
import { isConfidential } from '../src/upstream/remote/remote.ts';
import { createAuthority, startSecureOrigin } from './support/authority.ts';
import { configure, scratchHome } from './support/home.ts';
import { closedPort, reply, startOrigin } from './support/origin.ts';
import { fc } from './support/property.ts';
import { startProxy } from './support/proxy.ts';
import { reach } from './support/reach.ts';
import { KINDS, startRemote } from './support/remote.ts';
import { storeInFile, TRACES, VALUE } from './support/secrets.ts';

const homeFor = ({ url }, entry = {}, more = {}) =>
  scratchHome({ servers: { far: { url, ...entry } }, ...more });

async function homeWithKey(remote, more = {}) {
  const entry = { headers: { 'X-Team': 'blue' }, secretHeaders: { 'X-Key': 'Key {{key}}' } };
  const home = homeFor(remote, entry, { secrets: { key: {} }, ...more });
  await storeInFile(home, 'key', VALUE);
  return home;
}

const until = (condition) => vi.waitUntil(condition, { timeout: 10_000 });
const isCall = ({ body }) => body.includes('tools/call');

describe.each(KINDS)('a %s server', (kind) => {
  test('is reached by its url alone, and its progress comes before its answer', async () => {
    const remote = await startRemote(kind);
    const { client, call, seen } = await reach(homeFor(remote));
    expect(client.getProtocolEra()).toBe(kind === 'modern' ? 'modern' : 'legacy');
    const long = 'é😀'.repeat(200_000);
    expect(await call('echo', long)).toBe(long);
    expect(await call('count', 'ok', { onprogress: () => (remote.mayFinish = true) })).toBe('ok');
    expect(seen).toEqual({ errors: [], closed: false });
    await client.close();
    await until(() => remote.openConnections() === 0);
  });

  test('gets its secret on every request, and cannot give it back', async () => {
    let isBroken = false;
    const remote = await startRemote(kind, {
      before: ({ headers }, response) =>
        isBroken && response.writeHead(500).end(JSON.stringify({ got: headers['x-key'] })),
    });
    const { call, seen } = await reach(await homeWithKey(remote));
    expect(await call('echo', `a ${VALUE} z`)).toBe('a [redacted] z');
    for (const { headers } of remote.requests) {
      expect(headers).toMatchObject({ 'x-key': `Key ${VALUE}`, 'x-team': 'blue' });
    }
    isBroken = true;
    await expect(call('echo')).rejects.toThrow('answered HTTP 500. {"got":"Key [redacted]"}');
    expect(seen.errors.join()).not.toMatch(TRACES);
  });

  test('is not sent a call again when the connection breaks under it', async () => {
    const remote = await startRemote(kind);
    const { call } = await reach(homeFor(remote));
    const hanging = call('hang');
    await until(() => remote.calls.length === 1);
    remote.dropStreams();
    await expect(hanging).rejects.toThrow('may have taken effect');
    expect(remote.requests.filter(isCall)).toHaveLength(1);
  });

  test('keeps no stream open for a cancelled call', async () => {
    const remote = await startRemote(kind);
    const { call } = await reach(homeFor(remote));
    const cancel = new AbortController();
    const hanging = call('hang', '', { signal: cancel.signal });
    await until(() => remote.calls.length === 1);
    cancel.abort(new Error('enough'));
    await expect(hanging).rejects.toThrow('enough');
    await until(() => remote.openStreams() === (kind === 'modern' ? 0 : 1));
    expect(await call('echo', 'on')).toBe('on');
  });

  test('is refused from the next call once a deny rule names it', async () => {
    const remote = await startRemote(kind);
    const home = homeFor(remote);
    const { call } = await reach(home);
    configure(home, { network: { deny: [remote.host] } });
    await expect(call('echo')).rejects.toMatchObject({ code: 'DENIED' });
    expect(remote.calls).toEqual([]);
  });

  test('cannot send a message past the size limit', async () => {
    const remote = await startRemote(kind);
    const { call } = await reach(homeFor(remote, {}, { results: { maxMegabytes: 1 } }));
    for (let count = 0; count < 3; count++) await call('echo', 'x'.repeat(600_000));
    await expect(call('echo', 'x'.repeat(1_500_000))).rejects.toThrow('results.maxMegabytes');
  });

  test('is reached through a proxy, under a private CA, with a client certificate', async () => {
    const authority = await createAuthority();
    const [own, ours] = [await authority.issue(), await authority.issue(['me'])];
    const tls = { requestCert: true, rejectUnauthorized: true, ca: authority.cert };
    const start = (handler) => startSecureOrigin(own, handler, tls);
    const remote = await startRemote(kind, { start });
    const proxy = await startProxy(remote);
    const network = {
      proxy: proxy.url,
      caFiles: [authority.certFile],
      clientCertificates: [{ host: remote.host, cert: ours.certFile, key: ours.keyFile }],
    };
    const { call } = await reach(homeFor(remote, {}, { network }));
    expect(await call('echo', 'safe')).toBe('safe');
    expect(proxy.asked).toContain(`CONNECT ${remote.host}`);
    await expect(reach(homeFor(remote))).rejects.toThrow('network.caFiles');
  });
});

test.each(['sessions', 'sse'])('a lost %s session fails one call, and closes', async (kind) => {
  const remote = await startRemote(kind);
  const { call, seen } = await reach(homeFor(remote));
  remote.sessions.clear();
  await expect(call('echo')).rejects.toThrow('has ended its session. The request did not run.');
  await until(() => seen.closed);
  expect(remote.requests.filter(isCall)).toHaveLength(1);
});

test.each(['sessions', 'sse'])('the restart of a %s server is noticed unasked', async (kind) => {
  const remote = await startRemote(kind);
  const { seen } = await reach(homeFor(remote));
  await until(() => remote.requests.some(({ method }) => method === 'GET'));
  remote.sessions.clear();
  remote.dropStreams();
  expect(await until(() => seen.closed)).toBe(true);
});

test('closing ends the session at the server', async () => {
  const remote = await startRemote('sessions');
  const { client } = await reach(homeFor(remote));
  expect(remote.sessions.size).toBe(1);
  await client.close();
  expect(remote.sessions.size).toBe(0);
});

test('a POST on a kept connection that is dropped is not sent again', async () => {
  const remote = await startRemote('modern', {
    before: (request, response) => isCall(request) && response.destroy(),
  });
  const { call } = await reach(homeFor(remote));
  await expect(call('echo')).rejects.toThrow('The POST was sent and may have taken effect');
  expect(remote.requests.filter(isCall)).toHaveLength(1);
});

test.each(KINDS)('a secret in the url of a %s server is filled in', async (kind) => {
  const prefix = `/${encodeURIComponent(VALUE)}`;
  const remote = await startRemote(kind, {
    before(request, response) {
      if (!request.url.startsWith(prefix)) return response.writeHead(401).end();
      request.url = request.url.slice(prefix.length);
    },
  });
  remote.endpoint = 'messages';
  const home = await homeWithKey({ url: `${remote.origin}/{{key}}/mcp` });
  const { call } = await reach(home);
  expect(await call('echo', prefix)).toBe('/[redacted]');
  await storeInFile(home, 'key', 'an old one');
  await expect(call('echo')).rejects.toThrow('refused its credentials');
});

test('the type sse skips the search for a newer transport', async () => {
  const remote = await startRemote('sse');
  await reach(homeFor(remote, { type: 'sse' }));
  expect(remote.requests[0].method).toBe('GET');
  expect(remote.requests.map(({ body }) => body).join()).not.toContain('discover');
});

describe('an address that the server supplies', () => {
  test('is followed with the secret within the origin', async () => {
    const remote = await startRemote('sessions', {
      before: ({ url }, response) =>
        url === '/old' && response.writeHead(307, { location: '/mcp' }).end(),
    });
    const { call } = await reach(await homeWithKey({ url: `${remote.origin}/old` }));
    expect(await call('echo', 'moved')).toBe('moved');
    expect(remote.requests.every(({ headers }) => headers['x-key'])).toBe(true);
  });

  test("needs an allow rule on another origin, and gets none of the entry's headers", async () => {
    const other = await startRemote('sessions');
    const first = await startOrigin(reply('', { location: other.url }, 308));
    await expect(reach(await homeWithKey(first))).rejects.toThrow(`adding "${other.host}"`);
    expect(other.connections()).toBe(0);

    const { call } = await reach(await homeWithKey(first, { network: { allow: [other.host] } }));
    expect(await call('echo', 'there')).toBe('there');
    expect(JSON.stringify(other.requests.map(({ headers }) => headers))).not.toMatch(/x-key|blue/);
  });

  test('is not followed if a POST would become a GET, or for ever', async () => {
    const login = await startOrigin(reply('', { location: '/login?next=1' }, 302));
    await expect(reach(homeFor(login))).rejects.toThrow(`302, leading to ${login.url}/login.`);
    expect(login.requests).toHaveLength(1);
    const loop = await startOrigin(reply('', { location: '/' }, 307));
    await expect(reach(homeFor(loop))).rejects.toThrow('redirects more than 20 times');
  });

  test('is refused as an SSE endpoint on another origin', async () => {
    const [remote, other] = [await startRemote('sse'), await startOrigin()];
    remote.endpoint = other.url;
    const home = await homeWithKey(remote, { network: { allow: [other.host] } });
    await expect(reach(home)).rejects.toThrow('origin does not match');
    expect(other.connections()).toBe(0);
  });
});

test.each([
  [{ url: 'file:///tmp/x' }, 'is not an https:// or http:// URL'],
  [{ url: 'http://me:pw@127.0.0.1:1/' }, 'holds a user name or password'],
  [{ secretHeaders: { 'X-Key': '{{none}}' } }, 'needs a secret "none"'],
  [{ secretHeaders: { 'X-Key': 'inline' } }, 'names no secret'],
  [{ headers: { Host: 'other' } }, 'has a name that cannot be set'],
  [{ headers: { 'X-A': 'a\r\nX-B: b' } }, 'has a line break'],
  [{ url: 'http://lan.test/', headers: { Authorization: `Bearer ${VALUE}` } }, 'only over HTTPS'],
  [{ url: 'http://lan.test/', secretHeaders: { 'X-Key': '{{key}}' } }, 'only over HTTPS'],
])('the entry %j is refused before anything is sent', async (entry, message) => {
  const origin = await startOrigin();
  await expect(reach(homeFor(origin, entry))).rejects.toThrow(message);
  expect(origin.connections()).toBe(0);
});

test.each([
  [reply('No such page', {}, 404), 'answered HTTP 404. Check servers.far.url. No such page'],
  [reply('Down', {}, 503), 'answered HTTP 503. Down'],
  [reply('', {}, 401), 'refused its credentials (HTTP 401)'],
  [reply('<html>', { 'content-type': 'text/html' }), 'Unexpected content type: text/html'],
  [reply(VALUE, { 'content-type': 'application/json' }), 'something that is not JSON-RPC'],
])('what is not an MCP server is reported in words (%#)', async (handler, message) => {
  const origin = await startOrigin(handler);
  await expect(reach(await homeWithKey(origin))).rejects.toThrow(message);
});

test('a closed port is reported as one', async () => {
  const home = homeFor({ url: `http://127.0.0.1:${await closedPort()}/` }, { type: 'sse' });
  await expect(reach(home)).rejects.toMatchObject({ details: { cause: 'ECONNREFUSED' } });
});

test.each([
  ['https://example.com', true],
  ['http://127.9.9.9', true],
  ['http://[::1]', true],
  ['http://app.localhost', true],
  ['http://localhost.example.com', false],
  ['http://10.0.0.1', false],
  ['vscode://localhost', false],
])('credentials may go to %s: %s', (url, expected) => {
  expect(isConfidential(new URL(url))).toBe(expected);
});

test('a mask with a bound forgets the value that was used longest ago', () => {
  const mask = openMask(2);
  mask.learn('the-key', 'first-token', 'the-key', 'second-token');
  expect(mask.apply('the-key first-token second-token')).toBe('[redacted] first-token [redacted]');
});

test('an event stream is measured by its events, however it is cut', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });
  const cuts = fc.integer({ min: 1, max: 20 });
  fc.assert(
    fc.property(sizes, cuts, fc.constantFrom('\n', '\r', '\r\n'), (lengths, cut, end) => {
      const bytes = Buffer.from(lengths.map((length) => 'x'.repeat(length) + end + end).join(''));
      const measure = messageMeter('text/event-stream');
      let most = 0;
      for (let at = 0; at < bytes.length; at += cut) {
        most = Math.max(most, measure(bytes.subarray(at, at + cut)));
      }
      expect(Math.abs(most - Math.max(...lengths))).toBeLessThanOrEqual(cut + 4);
    }),
  );
});
