import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { toCurl } from '../../src/extension/activity/curl.ts';
import { callOf } from '../support/audit.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { auditOf, scratchDirectory } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { fc } from '../support/property.ts';

const curlFor = (input) => toCurl(callOf({ arguments: input }));

function run(command, shell = 'sh', cwd = scratchDirectory()) {
  return promisify(execFile)(shell, ['-c', command], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd },
  });
}

/** What an origin would act on. A multipart boundary is the sender's own choice. */
function gist({ method, url, headers, body }) {
  const boundary = /boundary=(.*)/.exec(headers['content-type'])?.[1] ?? 'no boundary';
  const [type, text] = [headers['content-type'] ?? '', body].map((part) =>
    part.replaceAll(boundary, ''),
  );
  return { method, url, type, text: text.trimEnd(), prefer: headers.prefer };
}

const typed = (type) => ({ method: 'POST', headers: { 'Content-Type': type } });

test.each([
  ['/a[1-3]/{b,c}?x=%2F#top', { query: { q: ["it's a", 2], none: null } }],
  ['/', { method: 'HEAD' }],
  ['/', { body: {} }],
  ['/', { method: 'DELETE', headers: { Prefer: '' } }],
  ['/', { method: 'POST', headers: { 'Content-Length': '99', Prefer: `"$HOME" 'é' \\` } }],
  ['/', { method: 'GET', body: { list: [1, 'two\n"'] } }],
  ['/', { method: 'PUT', body: '{"id": 9007199254740993}' }],
  ['/', { method: 'PATCH', body: 'a\r\n\0\u001b[2J\t\\c100%s\u202e' }],
  ['/', { ...typed('application/x-www-form-urlencoded'), body: { a: ['b c', '&'] } }],
  ['/', { ...typed('multipart/form-data'), body: { a: '@notes.txt', b: '<notes.txt;type=a/b' } }],
  ['/moved', { method: 'POST', body: 'once' }],
  ['/moved', { follow_redirects: false }],
])('curl sends what the tool sent for %s %j', async (path, more) => {
  const origin = await startOrigin((request, response) =>
    (request.url === '/moved' ? reply('', { location: '/' }, 303) : reply('ok'))(request, response),
  );
  const { home, http } = startEngine(allowing(origin));
  await http(origin.url + path, more);
  const sent = origin.requests.splice(0).map(gist);

  const { command, remarks } = toCurl((await auditOf(home))[0]);
  await run(command);
  const repeated = origin.requests.map(gist);
  expect([repeated[0], repeated.map(({ method, url }) => method + url), remarks]).toEqual([
    sent[0],
    sent.map(({ method, url }) => method + url),
    [],
  ]);
});

test.each(['sh', 'bash'])('%s passes any text on as it is, and runs none of it', async (shell) => {
  const origin = await startOrigin();
  const cwd = scratchDirectory();
  writeFileSync(join(cwd, 'notes.txt'), 'local');
  const marks = [
    ...`'"\\ ;|&!#%*\n\r\té`.split(''),
    '$(touch made)',
    '`touch made`',
    '@notes.txt',
    '-o',
  ];
  const text = fc.string({ unit: fc.constantFrom(...marks), minLength: 1 });
  const arrives = fc.asyncProperty(text, async (body) => {
    const prefer = `a${body.replaceAll(/[\n\r\té]/g, '')}z`;
    const { command } = curlFor({ url: origin.url, method: 'POST', headers: { prefer }, body });
    expect(command).not.toMatch(/[\r\t]/);
    await run(command, shell, cwd);
    expect(origin.requests.pop()).toMatchObject({ body, headers: { prefer } });
  });
  await fc.assert(arrives, { numRuns: 60, examples: [['@notes.txt']] });
  expect(readdirSync(cwd)).toEqual(['notes.txt']);
});

test('no credential is copied, and the gaps are named', async () => {
  const origin = await startOrigin();
  const { home, http } = startEngine(allowing(origin));
  await http(`http://ada:hidden-1@${origin.host}/?token=hidden-2`, {
    method: 'POST',
    headers: { 'x-key': 'hidden-3' },
    body: { password: 'hidden-4' },
  });
  const { command, remarks } = toCurl((await auditOf(home))[0]);
  expect(command).not.toMatch(/hidden|ada/);
  expect(remarks).toEqual(['The audit log has url, headers.x-key, body.password redacted.']);

  const upload = { ...typed('multipart/form-data'), body: { file: { filename: 'notes.txt' } } };
  expect(curlFor({ url: origin.url, secret: 'github', ...upload })).toEqual({
    command: expect.not.stringContaining('notes.txt'),
    remarks: ['It does not carry the secret github.', 'Add the files of file with --form.'],
  });
});

test.each([
  { url: 'file:///notes.txt' },
  { url: '-K notes.txt' },
  { url: 'https://a.test/', method: 'GET /other' },
  { url: 'https://a.test/', headers: { '@notes.txt': '' } },
  { url: 'https://a.test/', headers: { accept: 'a\nb: c' } },
  { url: 'https://a.test/', headers: { accept: 'a\u0003b' } },
])('%j gives no command', (input) => {
  expect(() => curlFor(input)).toThrow(/^This call/);
});
