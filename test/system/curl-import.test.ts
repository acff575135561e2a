import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parseRequestText } from '../../src/extension/run/request-text.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { startOrigin } from '../support/origin.ts';

const COMPARED = ['content-type', 'authorization', 'cookie', 'referer', 'range', 'x-tag'];

async function essence({ method, url, headers, body }) {
  const type = headers['content-type'] ?? '';
  const fields = type.startsWith('multipart')
    ? [...(await new Response(body, { headers: { 'content-type': type } }).formData())]
    : undefined;
  const compared = COMPARED.map((name) => headers[name]?.replace(/boundary=.*/, ''));
  return { method, url, compared, body: fields ?? body };
}

test.each([
  'URL/a?b=1',
  '-I URL',
  "-XDELETE --url 'URL/a?ids\\[\\]=1' -H 'X-Tag: a' -H 'x-tag: b'",
  "URL -d a=1 -d 'b=two words' --data-raw @c",
  "URL --data-urlencode 'q=a b&c=é*~' --data-urlencode '=x y' --data-urlencode 'z+'",
  "-G 'URL/a?x=1' -d a=1 --data-urlencode 'q=a b'",
  "URL/a --url-query 'q=a&b' --url-query +raw=%20",
  `URL --json '{"id":' --json '9007199254740993}'`,
  "URL -u 'ada:pa:ss é' -e https://from.test/ -b a=1 -r 0-9",
  "URL --oauth2-bearer abc -H 'X-Tag;'",
  "URL -d a=1 -H 'Content-Type: text/csv' -H 'X-Tag:'",
  `URL -F a=1 -F 'b="x;\\"y\\""' --form-string 'c=@d;e'`,
  "URL -d @- <<'E'\na=$1\n&b=2\nE",
  'URL --data-binary @- <<-E\n\ta=\\$1\n\tb\nE',
  "URL --data-binary $'a\\r\\n\\t\\x41\\101' # a comment",
])('curl %s sends what curl sends', async (options) => {
  const origin = await startOrigin();
  const { call, home } = startEngine(allowing(origin));
  const command = `curl -s ${options.replace('URL', origin.url)}`;

  const env = { PATH: process.env.PATH, HOME: home.root, LANG: 'C.UTF-8' };
  await promisify(exec)(command, { shell: 'bash', env });
  await call('http_request', parseRequestText(command).value.arguments);

  const [theirs, ours] = await Promise.all(origin.requests.map(essence));
  expect(ours).toEqual(theirs);
});
