import { expect, test } from 'vitest';
import { allowing, startEngine } from '../../support/engine.ts';
import { reply, startOrigin } from '../../support/origin.ts';

const POST = {
  method: 'POST',
  body: { a: 1 },
  headers: { Authorization: 'Bearer t', Cookie: 'c=1', 'X-Acme-Key': 'k', Accept: 'text/x' },
};

test('a 307 to another origin keeps method and body, drops credentials, and shows the chain', async () => {
  const second = await startOrigin();
  const first = await startOrigin(reply('', { location: `${second.url}/next` }, 307));
  const result = await startEngine(allowing(first, second)).http(first.url, POST);

  expect(result).toMatchObject({
    status: 200,
    url: `${second.url}/next`,
    redirects: [{ status: 307, url: `${first.url}/` }],
  });
  expect(second.requests).toMatchObject([
    {
      method: 'POST',
      body: '{"a":1}',
      headers: { accept: 'text/x', 'content-type': 'application/json' },
    },
  ]);
  expect(Object.keys(second.requests[0].headers).join()).not.toMatch(/authorization|cookie|acme/);
});

test.each([
  [301, 'POST', 'GET'],
  [302, 'POST', 'GET'],
  [302, 'PUT', 'PUT'],
  [303, 'PUT', 'GET'],
  [308, 'POST', 'POST'],
])(
  'a %i turns %s into %s, and keeps credentials within the origin',
  async (status, method, next) => {
    const origin = await startOrigin(({ url }, response) =>
      response.writeHead(url === '/' ? status : 200, { location: 'next' }).end(),
    );
    await startEngine(allowing(origin)).http(origin.url, { ...POST, method });
    const { headers, ...second } = origin.requests[1];
    expect(second).toMatchObject({
      url: '/next',
      method: next,
      body: next === 'GET' ? '' : '{"a":1}',
    });
    expect([headers.authorization, 'content-type' in headers]).toEqual([
      'Bearer t',
      next !== 'GET',
    ]);
  },
);

test('a redirect to a denied fixture is refused, and the fixture sees no connection', async () => {
  const denied = await startOrigin();
  const first = await startOrigin(reply('', { location: denied.url }, 302));
  await expect(startEngine(allowing(first)).http(first.url)).rejects.toThrow(
    new RegExp(`^DENIED: GET ${denied.url}.*${first.url}/ answered 302`),
  );
  expect(denied.connections()).toBe(0);
});

test('a redirect to a file is refused', async () => {
  const origin = await startOrigin(reply('', { location: 'file:///no/such/file' }, 302));
  await expect(startEngine(allowing(origin)).http(origin.url)).rejects.toThrow(
    /^DENIED: .*file: scheme/,
  );
});

test('a loop ends after twenty hops', async () => {
  const origin = await startOrigin(reply('', { location: '/' }, 302));
  await expect(startEngine(allowing(origin)).http(origin.url)).rejects.toThrow(
    /more than 20 redirects/,
  );
  expect(origin.requests).toHaveLength(21);
});

test('the endless body of a redirect is not waited for', async () => {
  const origin = await startOrigin(({ url }, response) =>
    url === '/' ? response.writeHead(302, { location: '/b' }).write('…') : response.end('there'),
  );
  expect((await startEngine(allowing(origin)).http(origin.url)).body).toBe('there');
});

test('a redirect can be seen whole, even after it was followed', async () => {
  const origin = await startOrigin(({ url }, response) =>
    response
      .writeHead(url === '/' ? 301 : 200, { location: '/b', 'cache-control': 'max-age=60' })
      .end('moved'),
  );
  const { http } = startEngine(allowing(origin));
  await http(origin.url);
  expect(await http(origin.url, { follow_redirects: false })).toMatchObject({
    status: 301,
    body: 'moved',
    headers: { location: '/b' },
  });
});

test('the cookie that a login sets on its redirect is in the chain', async () => {
  const origin = await startOrigin(({ method }, response) =>
    method === 'POST'
      ? response.writeHead(303, { location: '/home', 'set-cookie': 'sid=1' }).end()
      : response.end('home'),
  );
  const { redirects } = await startEngine(allowing(origin)).http(origin.url, { method: 'POST' });
  expect(redirects).toEqual([{ status: 303, url: `${origin.url}/`, set_cookie: 'sid=1' }]);
});
