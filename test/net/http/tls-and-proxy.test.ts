import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { defaultConfig } from '../../../src/config/parse.ts';
import { proxyFor } from '../../../src/net/proxy.ts';
import { createAuthority, startSecureOrigin } from '../../support/authority.ts';
import { connect } from '../../support/client.ts';
import { startEngine } from '../../support/engine.ts';
import { scratchHome } from '../../support/home.ts';
import { closedPort, reply, startOrigin } from '../../support/origin.ts';
import { startProxy } from '../../support/proxy.ts';

const zipped = reply(gzipSync('héllo'), { 'content-encoding': 'gzip' });
const trusting = (ca, more = {}) => ({
  network: { allow: ['localhost'], caFiles: [ca.certFile], ...more },
});

describe('TLS', () => {
  test('with a private CA from the settings speaks HTTP/2 on one connection', async () => {
    const ca = await createAuthority();
    const origin = await startSecureOrigin(await ca.issue(), zipped);
    const { http } = startEngine(trusting(ca));
    expect(await http(origin.url)).toMatchObject({
      body: 'héllo',
      protocol: 'HTTP/2',
      timing: { tls: expect.any(Number) },
    });
    await http(origin.url, { method: 'POST', body: 'sent' });
    expect([origin.connections(), origin.requests[1].body]).toEqual([1, 'sent']);
  });

  test('over HTTP/2 a stalled body is cut, and its connection closed', async () => {
    const ca = await createAuthority();
    const origin = await startSecureOrigin(await ca.issue(), (_request, response) =>
      response.write('part'),
    );
    expect(await startEngine(trusting(ca)).http(origin.url, { timeout: 1.5 })).toMatchObject({
      body: 'part',
      truncated: true,
    });
    await vi.waitFor(() => expect(origin.openConnections()).toBe(0));
  });

  test('over HTTP/2 a stream that is reset is marked as cut', async () => {
    const ca = await createAuthority();
    const origin = await startSecureOrigin(await ca.issue(), (_request, response) =>
      response.write('part', () => response.stream.destroy(new Error('gone'))),
    );
    expect(await startEngine(trusting(ca)).http(origin.url)).toMatchObject({
      truncated: true,
      cut: expect.stringContaining('broke'),
    });
  });

  test('names the fault of a certificate', async () => {
    const [ca, stranger] = [await createAuthority(), await createAuthority('Another CA')];
    const { http } = startEngine(trusting(ca));
    const past = { notBeforeDate: new Date('2020-01-01'), notAfterDate: new Date('2021-01-01') };
    for (const [certificate, fault] of [
      [await stranger.issue(), /^NETWORK: TLS failed .*network\.caFiles/],
      [await ca.issue(['other.test']), /^NETWORK: TLS failed .*another host/],
      [await ca.issue(undefined, past), /^NETWORK: TLS failed .*expired/],
    ] as any) {
      const origin = await startSecureOrigin(certificate);
      await expect(http(origin.url)).rejects.toThrow(fault);
      expect(origin.requests).toEqual([]);
    }
  });

  test('follows NODE_EXTRA_CA_CERTS, but cannot be switched off from the environment', async () => {
    const ca = await createAuthority();
    const { url } = await startSecureOrigin(await ca.issue());
    const home = scratchHome({ network: { allow: ['localhost'] } });
    const lax = await connect(home, { env: { NODE_TLS_REJECT_UNAUTHORIZED: '0' } });
    await expect(lax.call('http_request', { url })).rejects.toThrow(/TLS failed/);
    const extra = await connect(home, { env: { NODE_EXTRA_CA_CERTS: ca.certFile } });
    expect((await extra.call('http_request', { url })).status).toBe(200);
  });

  test('names a CA file that cannot be used', async () => {
    const ca = await createAuthority();
    const { url } = await startSecureOrigin(await ca.issue());
    await expect(startEngine(trusting({ certFile: ca.keyFile })).http(url)).rejects.toThrow(
      /^CONFIG: .* in network\.caFiles cannot be used/,
    );
  });

  test('shows a client certificate only to the host that it is for', async () => {
    const ca = await createAuthority();
    const mutual = async () =>
      startSecureOrigin(await ca.issue(), undefined, {
        ca: ca.cert,
        requestCert: true,
        rejectUnauthorized: true,
      });
    const [named, other] = [await mutual(), await mutual()];
    const { certFile: cert, keyFile: key } = await ca.issue(['me']);
    const { http } = startEngine(
      trusting(ca, { clientCertificates: [{ host: named.host, cert, key }] }),
    );
    expect((await http(named.url)).status).toBe(200);
    await expect(http(other.url)).rejects.toThrow(
      /^NETWORK: TLS failed .*network\.clientCertificates/,
    );
  });
});

describe('a proxy', () => {
  test('tunnels HTTPS to a name that only it can resolve, with credentials that the origin never sees', async () => {
    const ca = await createAuthority();
    const origin = await startSecureOrigin(await ca.issue(['far.test']), zipped);
    const proxy = await startProxy(origin, { credentials: 'me:p@ss' });
    const through = (user) =>
      startEngine(trusting(ca), { env: { HTTPS_PROXY: `http://${user}${proxy.host}` } }).http(
        'https://far.test/',
      );

    expect((await through('me:p%40ss@')).body).toBe('héllo');
    expect(proxy.asked).toEqual(['CONNECT far.test:443']);
    expect(origin.requests[0].headers).not.toHaveProperty('proxy-authorization');
    await expect(through('')).rejects.toThrow(/^NETWORK: The proxy .* answered 407/);
  });

  test('from the settings takes plain HTTP in absolute form, under the same policy', async () => {
    const origin = await startOrigin(zipped);
    const proxy = await startProxy(origin);
    const { http } = startEngine(
      { network: { allow: ['far.test'], deny: ['no.test'], proxy: proxy.host } },
      { hosts: { 'near.test': ['127.0.0.1'] } },
    );
    expect((await http('http://far.test/a?b')).body).toBe('héllo');
    for (const host of ['no.test', 'near.test', 'wiki', 'db.internal'])
      await expect(http(`https://${host}/`)).rejects.toThrow(/^DENIED/);
    expect(proxy.asked).toEqual(['GET http://far.test/a?b']);
  });

  test('that is down is named as the fault', async () => {
    const { http } = startEngine({ network: { proxy: `127.0.0.1:${await closedPort()}` } });
    await expect(http('https://far.test/')).rejects.toThrow(/^NETWORK: proxy failed/);
  });

  test.each([
    ['', 'a.test', true],
    ['A.Test', 'a.test', false],
    ['b.test, .a.test', 'x.a.test', false],
    ['*.a.test', 'x.a.test', false],
    ['a.test', 'xa.test', true],
    ['a.test:443', 'a.test', false],
    ['a.test:8443', 'a.test', true],
    ['10.0.0.0/8', '10.1.1.1', false],
    ['fd00::1', 'fd00::1', false],
    ['[fd00::1]:443', 'fd00::1', false],
    ['*', 'a.test', false],
    ['', 'localhost', false],
  ])('with NO_PROXY=%j is used for %s: %s', (NO_PROXY, host, used) => {
    const scope: any = {
      settings: { config: defaultConfig() },
      env: { https_proxy: 'proxy.test:3128', NO_PROXY },
    };
    expect(proxyFor(scope, { scheme: 'https', host, port: 443 })?.host).toBe(
      used ? 'proxy.test:3128' : undefined,
    );
  });
});

test('a CA file is not looked for in the working directory', async () => {
  const origin = await startOrigin();
  const { http } = startEngine({ network: { allow: [origin.host], caFiles: ['package.json'] } });
  await expect(http(`https://${origin.host}`)).rejects.toThrow(/^CONFIG.*must be absolute/);
});
