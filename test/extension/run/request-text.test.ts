import { describe, expect, test } from 'vitest';
import { parseRequestText } from '../../../src/extension/run/request-text.ts';
import { fc } from '../../support/property.ts';

function request(text) {
  const parsed = parseRequestText(text);
  if ('problem' in parsed) throw new Error(parsed.problem);
  return parsed.value;
}

const URL = 'https://api.test/v1';
const JSON_TYPE = { 'Content-Type': 'application/json' };

describe('as copied from', () => {
  test('Chrome, for Bash', () => {
    const text = String.raw`curl 'https://api.test/v1?ids\[\]=1' \
  -H 'accept: */*' \
  -H 'content-type: application/json' \
  -b 'a=1; b=2' \
  -H 'sec-ch-ua: "Chromium";v="132", "Not A(Brand";v="8"' \
  -H 'x-empty;' \
  --data-raw $'{"note":"it\'s done\u0021\\n","id":9007199254740993}'`;
    expect(request(text)).toEqual({
      arguments: {
        url: `${URL}?ids[]=1`,
        method: 'POST',
        headers: {
          accept: '*/*',
          'content-type': 'application/json',
          Cookie: 'a=1; b=2',
          'sec-ch-ua': '"Chromium";v="132", "Not A(Brand";v="8"',
          'x-empty': '',
        },
        body: String.raw`{"note":"it's done!\n","id":9007199254740993}`,
        follow_redirects: false,
      },
      notes: [],
      blanks: [],
    });
  });

  test('Chrome, for cmd.exe', () => {
    const text = String.raw`curl ^"https://api.test/v1?a=1^&b=^%^20^" ^
  -H ^"Content-Type: application/json^" ^
  --data-raw ^"^{^\^"price^\^":^\^"^$5 ^\^\n^\^",^

^\^"n^\^":1^}^"`.replaceAll('\n', '\r\n');
    expect(request(text).arguments).toMatchObject({
      url: `${URL}?a=1&b=%20`,
      headers: JSON_TYPE,
      body: '{"price":"$5 \\n",\n"n":1}',
    });
  });

  test('Firefox', () => {
    const text = String.raw`curl '${URL}' --compressed -X POST -H 'Content-Type: multipart/form-data; boundary=b' --data-binary $'--b\r\n\r\nhi\041\r\n--b--\r\n'`;
    expect(request(text).arguments.body).toBe('--b\r\n\r\nhi!\r\n--b--\r\n');
  });

  test('Postman', () => {
    const text = `curl --location --request PUT '${URL}' \\\r\n--header 'X-Key: {{key}}' \\\r\n--form 'name="Ada \\"L\\"; x"' \\\r\n--form 'tag="a"' --form 'tag="b"'`;
    expect(request(text)).toMatchObject({
      arguments: {
        method: 'PUT',
        headers: { 'Content-Type': 'multipart/form-data' },
        body: { name: 'Ada "L"; x', tag: ['a', 'b'] },
        follow_redirects: true,
      },
      blanks: ['{{key}}'],
    });
  });

  test.each([
    `curl --location "${URL}" ^\n--data "{\\"a\\":\\"^\\"}"`,
    `curl.exe --location '${URL}' \`\n--data '{"a":"^"}'`,
  ])('Postman, for Windows: %j', (text) => {
    expect(request(text).arguments).toMatchObject({ url: URL, body: '{"a":"^"}' });
  });

  test('a web page, with no-break spaces', () => {
    const text = ['curl', URL, '\\\n', '-H', "'Content-Type: application/json'", '-d'].join('\xa0');
    expect(request(`${text} '"a\xa0b"'`).arguments).toMatchObject({
      url: URL,
      headers: JSON_TYPE,
      body: '"a\xa0b"',
    });
  });

  test('an API reference', () => {
    const text = `\`\`\`sh\n$ curl -sSLXPATCH \\ \n  -H "Authorization: Bearer <YOUR-TOKEN>" \\\n  ${URL}/{id} \\\n  -d '{\n  "a": 1\n}' | jq .\n\`\`\``;
    expect(request(text)).toMatchObject({
      arguments: { method: 'PATCH', headers: JSON_TYPE, body: '{\n  "a": 1\n}' },
      notes: [
        expect.stringContaining('| are not run'),
        expect.stringContaining('labelled as JSON'),
      ],
      blanks: ['{id}', '<YOUR-TOKEN>'],
    });
  });
});

test.each([URL, ` <${URL}>\n`, `"${URL}"`, `\`${URL}\``])('%j is a URL', (text) => {
  expect(request(text).arguments).toEqual({ url: URL });
});

test('variables and commands stay as they were written, and are marked as blanks', () => {
  const text =
    'curl "${BASE}/x" -H "A: $(cat key) `id`" -H \'B: $kept\' --json @- <<E\n{"a":"$A"}\nE';
  expect(request(text)).toMatchObject({
    arguments: {
      url: '${BASE}/x',
      headers: { A: '$(cat key) `id`', B: '$kept' },
      body: '{"a":"$A"}\n',
    },
    blanks: ['${BASE}', '$(cat key)', '`id`', '$A'],
  });
});

test('an option that makes no other request of it is left out, with a note', () => {
  expect(request(`curl -k -o out.json -m 2.5 ${URL}`)).toMatchObject({
    arguments: { url: URL, timeout: 2.5 },
    notes: [expect.stringMatching(/^-k is left out/), expect.stringMatching(/^-o is left out/)],
  });
});

test.each([
  ['-d @order.json', 'the file order.json'],
  ['--data-urlencode note@note.txt', 'the file note.txt'],
  ['-F photo=@me.png', 'the file me.png'],
  ["-F 'text=<note.txt'", 'the file note.txt'],
  ['-H @headers.txt', 'the file headers.txt'],
  ['-b cookies.txt', 'the file cookies.txt'],
  ['-d @- < order.json', 'order.json names a file'],
  ['-T big.iso', '-T cannot be honoured'],
  ['-x proxy.test:3128', 'the proxy comes from the settings'],
  ['--frobnicate', '--frobnicate is not supported'],
  ['-X PROPFIND', 'PROPFIND is not one of'],
  ['-H', '-H needs a value'],
  ['-H nonsense', '--header cannot be read'],
  ['-u ada', 'needs name:password'],
  ['-u "$KEY:"', 'holds $KEY'],
  ['-m soon', 'a number of seconds'],
  ['-d a=1 -F b=2', 'not both'],
  ["-F 'a=1;type=text/csv'", '--form-string'],
  ['-H Accept: text/csv', 'more than one URL'],
  ['-H “Accept: text/csv”', 'typographic quotes'],
  ["-d 'open", 'incomplete'],
  ['&page=2', 'Put the URL in quotes'],
  ['&& echo done', 'Select one command'],
  ['\n-d a=1', 'must end with a backslash'],
])('%j is refused: %s', (rest, problem) => {
  expect(() => request(`curl ${URL} ${rest}`)).toThrow(problem);
});

test.each([
  ['curl -s', 'no URL'],
  ['curl ftp://files.test/', 'Only http and https'],
  ['some words', 'Select a URL'],
])('%j is no request', (text, problem) => expect(() => request(text)).toThrow(problem));

test('a text of any length is read or refused', () => {
  const body = 'x'.repeat(900_000);
  expect(request(`curl ${URL} -d '${body}'`).arguments.body).toBe(body);
  expect(() => request(`curl ${URL} -d '${body}${body}'`)).toThrow('longer than 1,000,000');
});

const pieces = (...parts) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1 }).map((all) => all.join(''));
const awkward = pieces(
  ...'a é$`"\'\\^%&|<>(){}#!;*\n'.split(''),
  '\\\n',
  ' \\ \n-',
  ' ^\n',
  ' `\n',
  '😀',
);

test.each([
  ['single quotes', (text) => `'${text.replaceAll("'", "'\\''")}'`],
  ['double quotes', (text) => `"${text.replaceAll(/[$`"\\]/g, '\\$&')}"`],
  ["$'…'", (text) => `$'${text.replaceAll(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`],
])('any body survives %s', (_name, quote) => {
  fc.assert(
    fc.property(awkward, (body) => {
      expect(request(`curl ${URL} --data-raw ${quote(body)}`).arguments.body).toBe(body);
    }),
  );
});

test('any body survives the quoting of a browser on Windows', () => {
  const quote = (text) =>
    `^"${text
      .replaceAll(/["\\]/g, '\\$&')
      .replaceAll(/[^\w\s:=+~'/.,?;()*`-]/gu, '^$&')
      .replaceAll('\n', '^\n\n')}^"`;
  fc.assert(
    fc.property(awkward, (body) => {
      expect(request(`curl ${quote(URL)} ^\n --data-raw ${quote(body)}`).arguments.body).toBe(body);
    }),
  );
});
