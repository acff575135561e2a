import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchDirectory } from '../support/home.ts';
import { curl, toolgate } from './support/clients.ts';
import { startHttpbin } from './support/servers.ts';

const TEXT = 'héllo, 世界 & a=b+c';
const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1');

async function setUp(address?) {
  const httpbin = await startHttpbin(address);
  return { ...httpbin, http: await toolgate([httpbin]) };
}

/** What httpbin says that it was sent, less what tells one client from another. */
function echo({ status, body }) {
  expect(status).toBe(200);
  const { headers, ...rest } = JSON.parse(body);
  const { 'Content-Type': type, Host, Authorization, 'X-Note': note } = headers;
  return { ...rest, type: type?.replace(/boundary=.*/, ''), Host, Authorization, note };
}

describe('httpbin is sent what curl sends', () => {
  test('for each method', async () => {
    const { url, http } = await setUp();
    for (const method of ['GET', 'POST', 'PUT', 'PATCH', 'DELETE']) {
      const ours = echo(await http(`${url}/anything`, { method }));
      expect(ours).toEqual(echo(await curl(`${url}/anything`, '-X', method)));
      expect(ours.method).toBe(method);
    }
    const head = await http(`${url}/robots.txt`, { method: 'HEAD' });
    const { headers } = await curl(`${url}/robots.txt`, '--head');
    expect(head).toMatchObject({ body: '', headers: { ...headers, date: expect.any(String) } });
    const options = await http(`${url}/get`, { method: 'OPTIONS' });
    expect(options.headers.allow).toBe((await curl(`${url}/get`, '-X', 'OPTIONS')).headers.allow);
  });

  test('for a query, a header and credentials in the URL', async () => {
    const { host, http } = await setUp();
    const url = `http://me:p%40ss@${host}/anything`;
    const ours = await http(url, { query: { q: TEXT, n: [1, 2] }, headers: { 'X-Note': TEXT } });
    const fields = [`q=${TEXT}`, 'n=1', 'n=2'].flatMap((field) => ['--data-urlencode', field]);
    const theirs = await curl(url, '--get', ...fields, '-H', `X-Note: ${TEXT}`);
    // A space may be written as + or as %20.
    expect({ ...echo(ours), url }).toEqual({ ...echo(theirs), url });
    expect(echo(ours).args).toEqual({ q: TEXT, n: ['1', '2'] });
  });

  test('for JSON, text, form and multipart bodies', async () => {
    const { url, http } = await setUp();
    const file = join(scratchDirectory(), 'a.bin');
    writeFileSync(file, Buffer.from([0, 255, 13, 10]));
    const typed = (type) => ({ 'Content-Type': type });
    const upload = { filename: 'a.bin', base64: 'AP8NCg==', type: 'application/x-test' };

    for (const [input, args] of [
      [{ body: { a: [TEXT] } }, ['--json', JSON.stringify({ a: [TEXT] })]],
      [{ body: TEXT }, ['-H', 'Content-Type: text/plain; charset=utf-8', '--data-binary', TEXT]],
      [
        { body: { a: TEXT }, headers: typed('application/x-www-form-urlencoded') },
        ['--data-urlencode', `a=${TEXT}`],
      ],
      [
        { body: { a: TEXT, f: upload }, headers: typed('multipart/form-data') },
        ['--form-string', `a=${TEXT}`, '-F', `f=@${file};type=application/x-test`],
      ],
    ] as any) {
      for (const method of ['POST', 'DELETE']) {
        const ours = await http(`${url}/anything`, { method, ...input });
        expect(echo(ours)).toEqual(echo(await curl(`${url}/anything`, '-X', method, ...args)));
      }
    }
  });

  test.runIf(hasIpv6)('over IPv6, by address and as localhost', async () => {
    const { url, port, http } = await setUp('::1');
    for (const origin of [url, `http://localhost:${port}`]) {
      const ours = echo(await http(`${origin}/get`));
      expect(ours).toEqual(echo(await curl(`${origin}/get`)));
      expect(ours.origin).toBe('::1');
    }
  });
});

describe('httpbin is read as curl reads it', () => {
  test('in gzip, deflate and br', async () => {
    const { url, http } = await setUp();
    for (const [path, coding] of Object.entries({
      gzip: 'gzip',
      deflate: 'deflate',
      brotli: 'br',
    })) {
      const ours = await http(`${url}/${path}`);
      expect(ours.headers['content-encoding']).toBe(coding);
      expect(echo(ours)).toEqual(echo(await curl(`${url}/${path}`)));
    }
  });

  test('for any status', async () => {
    const { url, http } = await setUp();
    for (const status of [201, 204, 304, 401, 404, 406, 418, 429, 500, 503]) {
      const ours = await http(`${url}/status/${status}`);
      const theirs = await curl(`${url}/status/${status}`);
      expect(ours).toMatchObject({
        status,
        headers: { ...theirs.headers, date: ours.headers.date },
      });
      expect(ours.body.replaceAll(/\s/g, '')).toBe(theirs.body.replaceAll(/\s/g, ''));
    }
  });

  test('through a chain of redirects, or at its first', async () => {
    const { url, http } = await setUp();
    for (const path of ['relative-redirect/3', 'absolute-redirect/3']) {
      const [ours, theirs] = [await http(`${url}/${path}`), await curl(`${url}/${path}`, '-L')];
      expect([ours.url, ours.redirects.length]).toEqual([theirs.url, theirs.redirects]);
      const { status, headers } = await curl(`${url}/${path}`);
      expect(await http(`${url}/${path}`, { follow_redirects: false })).toMatchObject({
        status,
        headers: { location: headers.location },
      });
    }
  });

  test('when a POST with credentials is redirected, here or to another origin', async () => {
    const { url, port, http } = await setUp();
    const headers = { Authorization: 'Bearer a', 'Content-Type': 'text/plain' };
    const args = Object.entries(headers).flatMap((field) => ['-H', field.join(': ')]);
    for (const status of [301, 302, 303, 307, 308]) {
      for (const target of [url, `http://localhost:${port}`]) {
        const from = `${url}/redirect-to?status_code=${status}&url=${target}/anything`;
        const ours = echo(await http(from, { method: 'POST', headers, body: 'sent' }));
        const theirs = echo(await curl(from, '-L', ...args, '-d', 'sent'));
        // curl keeps Content-Type when it drops the body. The Fetch standard drops both.
        expect(ours).toEqual({ ...theirs, type: status < 307 ? undefined : theirs.type });
      }
    }
  });

  test('when it streams, to the end or to a deadline', async () => {
    const { url, http } = await setUp();
    const ids = ({ body }) => body.match(/"id": ?\d+/g).map((id) => id.replace(' ', ''));
    expect(ids(await http(`${url}/stream/50`))).toEqual(ids(await curl(`${url}/stream/50`)));

    const slow = `${url}/drip?numbytes=2&duration=120&delay=0`;
    const [ours, theirs] = await Promise.all([http(slow, { timeout: 3 }), curl(slow, '-m', '3')]);
    expect(theirs).toMatchObject({ body: '*', exit: 28 });
    expect(ours).toMatchObject({ body: '*', truncated: true, cut: 'the deadline passed' });
  });
});
