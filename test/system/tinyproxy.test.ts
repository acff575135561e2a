import { describe, expect, test } from 'vitest';
import { curl, toolgate } from './support/clients.ts';
import { startNginx, startTinyproxy } from './support/servers.ts';

const text = 'héllo, 世界\n'.repeat(5000);

describe.each([
  ['plain HTTP', '', 'http_proxy', ({ url }) => `GET ${url}/text`],
  ['a tunnel', 'ssl', 'HTTPS_PROXY', ({ host }) => `CONNECT ${host}`],
  ['a tunnel with HTTP/2', 'ssl http2', 'HTTPS_PROXY', ({ host }) => `CONNECT ${host}`],
])('tinyproxy, for %s,', (_name, listen, variable, requestLine) => {
  test('passes on the text that curl gets, given a password', async () => {
    const nginx = await startNginx({ text }, { listen });
    const proxy = await startTinyproxy('BasicAuth me secret');
    const address = `http://me:secret@${proxy.host}`;
    const http = await toolgate([nginx], { env: { [variable]: address } });

    const theirs = await curl(`${nginx.url}/text`, '-x', address, '--cacert', nginx.ca.certFile);
    expect(theirs.body).toBe(text);
    expect(await http(`${nginx.url}/text`)).toMatchObject({
      body: text,
      headers: { 'content-encoding': 'gzip', 'x-protocol': theirs.headers['x-protocol'] },
    });
    expect(proxy.asked()).toEqual([requestLine(nginx), requestLine(nginx)]);
    expect(await http(`${nginx.url}/text`)).toMatchObject({ body: text, cache: 'revalidated' });
  });
});

test('tinyproxy without its password answers 407, and says so of a wrong one', async () => {
  const [plain, secure] = [await startNginx({ text }), await startNginx({}, { listen: 'ssl' })];
  const proxy = await startTinyproxy('BasicAuth me secret');
  const through = (user) => toolgate([plain, secure], { network: { proxy: user + proxy.host } });
  const [anonymous, mistaken] = [await through(''), await through('me:wrong@')];

  expect((await curl(plain.url, '-x', proxy.host)).status).toBe(407);
  expect((await anonymous(plain.url)).status).toBe(407);
  for (const http of [anonymous, mistaken])
    await expect(http(secure.url)).rejects.toThrow(/^NETWORK: The proxy .* password/);
});

test('NO_PROXY exempts one port of a host, written in any case', async () => {
  const [exempt, other] = [await startNginx({ text }), await startNginx({ text })];
  const proxy = await startTinyproxy();
  const env = { http_proxy: proxy.host, NO_PROXY: `other.test, LocalHost:${exempt.port}` };
  const http = await toolgate([exempt, other], { env });
  for (const { port } of [exempt, other])
    expect((await http(`http://localhost:${port}/text`)).body).toBe(text);
  expect(proxy.asked()).toEqual([`GET http://localhost:${other.port}/text`]);
});
