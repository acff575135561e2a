import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { curl, toolgate } from './support/clients.ts';
import { startNginx } from './support/servers.ts';

const FILES = {
  small: 'héllo, 世界\n'.repeat(10),
  large: Array.from({ length: 100_000 }, (_, line) => `${line * 7919} héllo\n`).join(''),
};

describe.each([
  ['plain HTTP', '', 'HTTP/1.1'],
  ['TLS', 'ssl', 'HTTP/1.1'],
  ['HTTP/2', 'ssl http2', 'HTTP/2'],
])('nginx over %s', (_name, listen, protocol) => {
  async function setUp(directives = '') {
    const nginx = await startNginx(FILES, { listen, directives });
    return { ...nginx, http: await toolgate([nginx]) };
  }

  test('gives the gzipped text that curl gets', async () => {
    const { url, ca, http } = await setUp();
    for (const [name, text] of Object.entries(FILES)) {
      const ours = await http(`${url}/${name}`);
      const theirs = await curl(`${url}/${name}`, '--cacert', ca.certFile);
      const { date: _date, 'x-connection': _connection, ...headers } = theirs.headers;
      expect(headers['content-encoding']).toBe('gzip');
      expect(ours).toMatchObject({ status: 200, protocol, headers, truncated: false });
      expect([ours.body === text, theirs.body === text]).toEqual([true, true]);
    }
  });

  test('confirms a file by its ETag until it changes', async () => {
    const { url, root, http } = await setUp();
    expect((await http(`${url}/small`)).cache).toBe('miss');
    expect(await http(`${url}/small`)).toMatchObject({ cache: 'revalidated', body: FILES.small });
    writeFileSync(join(root, 'small'), 'new');
    expect(await http(`${url}/small`)).toMatchObject({ cache: 'miss', body: 'new' });
  });

  test('keeps a connection for as many POSTs as nginx allows, and loses none', async () => {
    const { url, http } = await setUp('keepalive_requests 3; location / { return 200 done; }');
    const connections = [];
    for (let count = 0; count < 7; count++) {
      const { body, headers } = await http(url, { method: 'POST', body: 'sent' });
      expect(body).toBe('done');
      connections.push(headers['x-connection']);
    }
    expect(connections.map((id) => connections.indexOf(id))).toEqual([0, 0, 0, 3, 3, 3, 6]);
  });

  test('refuses a large upload early, as it does for curl', async () => {
    const { url, ca, root, http } = await setUp('client_max_body_size 1k;');
    const upload = ['--cacert', ca.certFile, '--data-binary', `@${join(root, 'large')}`];
    expect((await curl(`${url}/small`, ...upload)).status).toBe(413);
    expect((await http(`${url}/small`, { method: 'POST', body: FILES.large })).status).toBe(413);
    expect((await http(`${url}/small`)).body).toBe(FILES.small);
  });
});

test('a private CA that is not in the settings is refused, as by curl', async () => {
  const nginx = await startNginx(FILES, { listen: 'ssl http2' });
  const http = await toolgate([nginx], { network: { caFiles: [] } });
  expect((await curl(nginx.url)).exit).toBe(60);
  await expect(http(nginx.url)).rejects.toThrow(/^NETWORK: TLS failed .*network\.caFiles/);
});

test('nginx sees the client certificate that curl shows it', async () => {
  const nginx = await startNginx(FILES, {
    listen: 'ssl http2',
    directives: 'ssl_verify_client on;',
  });
  const { certFile: cert, keyFile: key } = await nginx.ca.issue(['me']);
  const [url, trust] = [`${nginx.url}/small`, ['--cacert', nginx.ca.certFile]];
  const clientCertificates = [{ host: nginx.host, cert, key }];
  const known = await toolgate([nginx], { network: { clientCertificates } });
  const unknown = await toolgate([nginx]);

  const admitted = { status: 200, body: FILES.small, headers: { 'x-client': 'CN=me' } };
  expect(await curl(url, ...trust, '--cert', cert, '--key', key)).toMatchObject(admitted);
  expect(await known(url)).toMatchObject(admitted);
  expect([(await unknown(url)).status, (await curl(url, ...trust)).status]).toEqual([400, 400]);
});

test("a private CA in the system's store is trusted", async () => {
  const nginx = await startNginx(FILES, { listen: 'ssl http2' });
  const env = { SSL_CERT_FILE: nginx.ca.certFile };
  const http = await toolgate([nginx], { network: { caFiles: [] }, env });
  expect((await http(`${nginx.url}/small`)).body).toBe(FILES.small);
});
