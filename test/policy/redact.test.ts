import { expect, test } from 'vitest';
import { hasCredentials, redactText } from '../../src/policy/redact.ts';
import { redactArguments as redact } from '../../src/policy/redact-arguments.ts';
import { fc } from '../support/property.ts';

const PLACES = {
  'an Authorization header': (s) => ({ headers: { Authorization: `Bearer ${s}` } }),
  'a header of any name': (s) => ({ headers: { 'X-Acme': s } }),
  'headers given as text': (s) => ({ headers: `X-Acme: ${s}` }),
  'a header line given as a name': (s) => ({ headers: { [`X-Acme: ${s}`]: '' } }),
  'the user part of a URL': (s) => ({ url: `https://me:p@${s}@a.test/` }),
  'a password with a slash or hash': (s) => ({ url: `https://me:${s}/x#y@a.test/` }),
  'a password with a space': (s) => ({ url: `https://me:${s} x@a.test/` }),
  'a URL with no scheme': (s) => ({ url: `me:${s}@a.test/` }),
  'a name written as one word': (s) => ({
    url: `https://a.test/?authkey=${s}&userpass=${s}&appid=${s}`,
  }),
  'a key and value pair': (s) => ({ body: [{ key: 'DB_PASSWORD', value: s }, ['token', s]] }),
  'JSON text with nested members': (s) => ({
    body: JSON.stringify({ credentials: { a: { b: '}]' }, c: s } }),
  }),
  CDATA: (s) => ({ body: `<Password xsi:type='text'><![CDATA[${s}]]></Password>` }),
  'a YAML block': (s) => ({ body: `password: |\n  ${s}\ncredentials:\n  a: b\n  c: ${s}\n` }),
  'a multipart field with a type': (s) => ({
    body: `--b\r\nContent-Disposition: form-data; name="token"\r\nContent-Type: text/plain; charset=utf-8\r\n\r\na&${s}\r\n--b`,
  }),
  'a header of any name in raw HTTP': (s) => ({
    send: `GET / HTTP/1.1\r\nHost: a.test\r\nX-Acme: ${s}\r\n\r\n`,
  }),
  'a Redis command': (s) => ({ send: `*3\r\n$4\r\nAUTH\r\n$2\r\nme\r\n$${s.length}\r\n${s}\r\n` }),
  'a query string': (s) => ({ url: `https://a.test/?page=2&api_key=${s}&x=1` }),
  'a signed URL': (s) => ({ url: `https://a.test/f?X-Amz-Signature=${s}` }),
  'a fragment': (s) => ({ url: `https://a.test/#access_token=${s}` }),
  'a URL inside a query': (s) => ({
    url: `https://a.test/?next=${encodeURIComponent(`/x?token=${s}`)}`,
  }),
  'a webhook path': (s) => ({ url: `https://hooks.slack.com/services/T0/B0/${s}` }),
  'a query object': (s) => ({ query: { apiKey: s } }),
  'a nested body': (s) => ({ body: { user: [{ newPassword: s }] } }),
  'a name and value pair': (s) => ({ body: [{ name: 'DB_PASSWORD', value: s }] }),
  'JSON text': (s) => ({ body: JSON.stringify({ a: 1, client_secret: `x "y" ${s}` }, null, 2) }),
  'JSON text with a name and value pair': (s) => ({
    body: JSON.stringify([{ name: 'API_KEY', value: s }]),
  }),
  'JSON text with a list': (s) => ({ body: JSON.stringify({ tokens: ['a', s] }) }),
  'JSON text in JSON text': (s) => ({
    body: JSON.stringify({ data: JSON.stringify({ token: s }) }),
  }),
  'a form': (s) => ({ body: `user=me&user[password]=${s}` }),
  XML: (s) => ({ body: `<wsse:Password Type="text">${s}</wsse:Password>` }),
  YAML: (s) => ({ body: `user: me\npassword: my ${s}\n` }),
  'a multipart field': (s) => ({
    body: `--b\r\nContent-Disposition: form-data; name="token"\r\n\r\n${s}\r\n--b`,
  }),
  'a login over TCP': (s) => ({ send: `USER me\r\nPASS ${s}\r\nAUTH default ${s}\r\n` }),
  'a token with a known prefix': (s) => ({ body: `use ghp_${s}${s}` }),
  'a private key': (s) => ({ body: `-----BEGIN RSA PRIVATE KEY-----\n${s}` }),
  'the cut of a long text': (s) => ({ body: `${'x'.repeat(1975)} https://me:${s}${s}@a.test` }),
};

test.each(Object.entries(PLACES))('masks a credential in %s', (_name, place) => {
  fc.assert(
    fc.property(fc.stringMatching(/^Z9[a-zA-Z0-9]{8,30}$/), (secret) => {
      expect(JSON.stringify(redact(place(secret)))).not.toContain(secret.slice(0, 10));
    }),
    { numRuns: 30 },
  );
});

test('keeps what a reader of the audit needs', () => {
  const call = {
    url: 'https://auth.example.com:8443/oauth/token?author=ann&keyword=x',
    headers: { Accept: 'application/json', 'Content-Type': 'text/plain' },
    body: { title: 'Basic idea', count: 3, monkey: true },
  };
  expect(redact(call)).toEqual(call);
  expect(redactText('https://a.test/?token=abc&page=2')).toBe(
    'https://a.test/?token=[redacted]&page=2',
  );
});

test.each([
  'http://localhost:4873/@scope/name',
  'https://[::1]:8443/users/ann@a.test',
  'https://a.test/?to=ann@a.test&at=10:30',
])('takes no part of %s for a password', (url) => expect(redactText(url)).toBe(url));

test('masks a nested value to its end, and no further', () => {
  expect(redactText('{"auth":{"a":["]"]},"page":2}')).toBe('{"auth":[redacted],"page":2}');
  expect(redactText('db:\n  password: |\n    x\n  port: 1')).toBe(
    'db:\n  password: [redacted]\n  port: 1',
  );
});

test('bounds what it keeps of a huge or deep value', () => {
  let deep = {};
  for (let level = 0; level < 100_000; level++) deep = { deep };
  const row = Array.from({ length: 100 }, () => 'x'.repeat(2000));
  const wide = Array.from({ length: 100 }, () => row);
  const kept = redact({ deep, text: 'a:'.repeat(5_000_000), [`k${'y'.repeat(100_000)}`]: 1, wide });
  expect(JSON.stringify(kept).length).toBeLessThan(30_000);
});

test('masking twice changes nothing', () => {
  const piece = fc.constantFrom(
    'token',
    '=',
    ':',
    ' ',
    '"',
    '&',
    'abc',
    'Bearer ',
    'https://',
    '@',
    '\n',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const once = redactText(pieces.join(''));
      expect(redactText(once)).toBe(once);
    }),
  );
});

test('tells a response that hands out a credential from one that only speaks of them', () => {
  expect(hasCredentials('{"access_token": "a1b2c3d4e5"}')).toBe(true);
  expect(hasCredentials('<input name="csrf_token" value="a1b2c3d4e5">')).toBe(true);
  expect(hasCredentials('<p>Send your token in the Authorization header.</p>')).toBe(false);
});
