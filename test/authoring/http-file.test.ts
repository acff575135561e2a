import { expect, test } from 'vitest';
import { convertHttpFile } from '../../src/authoring/http-file/convert.ts';
import { imported, SECRET } from '../support/import.ts';
import { fc } from '../support/property.ts';

const load = (text) => imported(({ host }) => convertHttpFile(text.replaceAll('HOST', host)));

test.each(['\n', '\r\n'])('the forms of REST Client, with lines that end in %j', async (end) => {
  const api = await load(
    `@address = HOST
@baseUrl = http://{{address}}/api
@id = 42
@type = application/json

# Find a user
# @name getUser
GET {{baseUrl}}/users/{{id}}
    ?page=2
    &q={{ words }}
Accept: {{type}}

###

// @name createUser
// @prompt name What to call them
POST {{baseUrl}}/users HTTP/1.1
Content-Type: {{type}}
# X-Off: 1

{"name": "{{name}}", "boss": {{id}}, "tags": {{tags}}, "big": 9007199254740993, "at": "{{$datetime iso8601}}"}

// Not a part of the body.
###
{{baseUrl}}/health
###
POST {{baseUrl}}/graphql
X-REQUEST-TYPE: GraphQL

query ($id: ID!) { user(id: $id) { name }}

{"id": "{{id}}"}
`.replaceAll('\n', end),
  );
  expect(await api.send('get_user', { words: 'a&b' })).toMatchObject({
    url: '/api/users/42?page=2&q=a%26b',
    headers: { accept: 'application/json' },
  });
  expect(api.inputsOf('create_user').properties.name.description).toBe('What to call them');
  const created = await api.send('create_user', { name: 'A "B"', tags: ['x'], datetime: 'now' });
  expect(created.body).toBe(
    '{"name": "A \\"B\\"", "boss": 42, "tags": ["x"], "big": 9007199254740993, "at": "now"}',
  );
  expect(created.headers['x-off']).toBeUndefined();
  expect((await api.send('get_api_health')).url).toBe('/api/health');
  expect(JSON.parse((await api.send('post_api_graphql', { id: '7' })).body)).toEqual({
    query: 'query ($id: ID!) { user(id: $id) { name }}',
    variables: { id: '7' },
  });
});

test('the forms of JetBrains', async () => {
  const api = await load(`### Send a form
# @no-redirect
< {%
  request.variables.set("who", "x")
%}
POST http://HOST
  /forms
  /{{form.id}}
Content-Type: application/x-www-form-urlencoded

a = 1 &
who = {{who}}

> {%
  client.log(response.body)
%}

### Upload
# @name=upload
POST /files HTTP/2
Host: HOST
Content-Type: multipart/form-data; boundary=Edge

--Edge
Content-Disposition: form-data; name="file"; filename="a.txt"

{{text}}
--Edge--

>> saved.json

### Anywhere
GET {{server}}/ping
`);
  expect(await api.send('send_a_form', { form_id: '3', who: 'a&b' })).toMatchObject({
    url: '/forms/3',
    body: 'a=1&who=a%26b',
  });
  expect(api.text).toMatch(/# Its scripts are not run[^]*follow_redirects: false/);
  expect((await api.send('upload', { text: 'hi' })).body).toMatch(
    /filename="a.txt"[^]*\r\n\r\nhi\r\n/,
  );
  expect(api.hostVariables).toEqual(['server']);
  expect((await api.send('anywhere', { server: api.origin.url })).url).toBe('/ping');
});

const basic = { headers: { authorization: `Basic ${btoa(`ann:${SECRET}`)}` } };

test.each([
  [
    'GET http://HOST/x\nAuthorization: Bearer hunter2',
    { headers: { authorization: `Bearer ${SECRET}` } },
  ],
  [
    '@t = hunter2\nGET http://HOST/x\nauthorization: token {{t}}',
    { headers: { authorization: `token ${SECRET}` } },
  ],
  ['GET http://HOST/x\nAuthorization: Basic bob hunter2', basic],
  ['GET http://bob:hunter2@HOST/x', basic],
  ['GET http://HOST/x\nX-API-Key: hunter2', { headers: { 'x-api-key': SECRET } }],
  ['GET http://HOST/x\nCookie: sid=hunter2', { headers: { cookie: SECRET } }],
  ['GET http://HOST/x?api_key=hunter2&a=1', { url: `/x?a=1&api_key=${SECRET}` }],
])('the credential in %j becomes a secret', async (text, request) => {
  const api = await load(text);
  expect(api.text).not.toContain('hunter2');
  expect(await api.send('get_x')).toMatchObject(request);
});

test('any other credential becomes an input', async () => {
  const api = await load(`@p = hunter2
POST http://HOST/x?client_secret=hunter2
Authorization: Bearer hunter2
X-Session: hunter2

{"user": {"password": "{{p}}", "pin": 8642}, "name": "Ann"}`);
  expect(api.text).not.toMatch(/hunter2|8642/);
  expect(
    await api.send('post_x', { client_secret: 'a', 'X-Session': 'b', p: 'c', pin: 1 }),
  ).toMatchObject({
    url: '/x?client_secret=a',
    headers: { 'x-session': 'b' },
    body: '{"user": {"password": "c", "pin": 1}, "name": "Ann"}',
  });
});

test('no credential survives, wherever it stands and however it gets there', () => {
  const places = [
    'GET https://a.test/\nAuthorization: VALUE',
    'GET https://a.test/?access_token=1&password=VALUE',
    'GET https://me:VALUE@a.test/\nAuthorization: Bearer 1',
    'GET https://a.test/\nAuthorization: Digest me VALUE',
    'POST https://a.test/\n\n{"a": [{"secret": "VALUE"}]}',
    'POST https://a.test/\n\n{"tokens": ["VALUE"]}',
    'POST https://a.test/\n\n{"credentials": {"value": "VALUE"}}',
    'POST https://a.test/\n\n[{"name": "password", "value": "VALUE"}]',
    'POST https://a.test/\n\n<a><Password>VALUE</Password></a>',
    'POST https://a.test/\n\n<a password="VALUE"/>',
    'POST https://a.test/\n\npassword: VALUE',
    'POST https://a.test/\nContent-Type: application/x-www-form-urlencoded\n\na=1\n&passwd=VALUE',
    'GRAPHQL https://a.test/\n\nmutation { login(password: "VALUE") }',
    'POST https://a.test/\n{"password": "VALUE"}',
    '# password: VALUE\nGET https://a.test/',
    'GET https://a.test/\nAuthorization: Bearer VALUE\n###\nGET https://a.test/?t=VALUE',
    'curl -u me:VALUE https://a.test/',
  ];
  const value = fc.stringMatching(/^[a-z\d!*.-]{0,8}$/).map((tail) => `hunter22${tail}`);
  fc.assert(
    fc.property(fc.constantFrom(...places), value, fc.boolean(), (place, secret, inVariable) => {
      const text = inVariable
        ? `@v = ${secret}\n${place.replaceAll('VALUE', '{{v}}')}`
        : place.replaceAll('VALUE', secret);
      const converted = convertHttpFile(text);
      expect(converted.drafts.length + converted.skipped.length).toBeGreaterThan(0);
      expect(JSON.stringify(converted)).not.toContain('hunter22');
    }),
  );
});

test.each([
  ['POST https://a.test/\n\n< ./body.json', 'another file'],
  ['WEBSOCKET ws://a.test/', 'none of GET'],
  ['GET /alone', 'no absolute'],
  ['curl https://a.test/', 'curl command'],
  ['@a = {{b}}/\n@b = {{a}}/\nGET https://a.test/{{a}}', 'defined by itself'],
  ['GET https://a.test/\nAuthorization: AWS a b', 'signs in with AWS'],
])('%j is named with the reason', (text, reason) => {
  const { drafts, skipped } = convertHttpFile(`GET https://a.test/\n### Odd one\n${text}`);
  expect(drafts).toHaveLength(1);
  expect(skipped).toEqual([
    {
      request: expect.stringMatching(/^Line \d \(Odd one\)$/),
      reason: expect.stringContaining(reason),
    },
  ]);
});

test('a variable is as it was last set, or else as it is first set later', () => {
  const get = 'GET https://{{host}}/\n###\n';
  const { drafts } = convertHttpFile(`${get}@host = a.test\n${get}@host = b.test\n${get}${get}`);
  expect(drafts.map(({ http }) => new URL(http.url).host)).toEqual([
    'a.test',
    'a.test',
    'b.test',
    'b.test',
  ]);
});

test('a file whose every request has a variable of its own is read whole', () => {
  const requests = Array.from(
    { length: 10_000 },
    (_, n) => `@v${n} = ${n}\nGET https://a.test/{{v${n}}}`,
  );
  const { drafts } = convertHttpFile(requests.join('\n###\n'));
  expect(drafts.at(-1).input).toEqual({ v9999: { type: 'string', default: '9999' } });
});

test('any text gives drafts and reasons, and never an error', () => {
  const pieces = [
    '\n',
    '\n\n',
    '###',
    '# @name ',
    '@a=',
    '{{a}}',
    '{{',
    'GET ',
    'https://a.test',
    '/',
    '?',
    '"',
    ': ',
    '< {%',
    '> {%',
    ' ',
  ];
  fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 3 })), {
        maxLength: 30,
        size: 'max',
      }),
      (parts) => {
        expect(() => convertHttpFile(parts.join(''))).not.toThrow();
      },
    ),
  );
});
