import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, runCli } from '../../support/client.ts';
import { allowing } from '../../support/engine.ts';
import { everythingIn, scratchHome } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { bytesOf, joinPages, serving } from '../../support/results.ts';

const filler = (word) => `<p>${`${word} `.repeat(6000)}</p>`;
const PAGE = `<h1>Guide</h1><h2>Install notes</h2>${filler('early')}
  <h2><code>Install</code> <a href="#i">¶</a></h2><pre># not a heading</pre>${filler('début')}
  <h3>Example</h3>one<h2>Use</h2><h3>Example</h3>two`;
const LOG = Array.from({ length: 20_000 }, (_, n) => `${n} é ${n % 10 ? 'ok' : 'ERROR'}\r\n`).join(
  '',
);

test('a long page has an outline whose offsets lead to its headings', async () => {
  const { get, read } = await serving(PAGE, 'text/html');
  const { outline, handle } = await get();
  const lines = outline.split('\n').map((line) => /^(\d+) (.*)/.exec(line));
  expect(lines.map((line) => line[2]).join()).toBe(
    '# Guide,## Install notes,## `Install`,### Example,## Use,### Example',
  );
  for (const [, offset, heading] of lines) {
    expect((await read(handle, { offset })).body.startsWith(heading)).toBe(true);
  }
});

test('a section runs to the next heading of its level, over several pages', async () => {
  const { get, read } = await serving(PAGE, 'text/html');
  const { handle } = await get();
  const more = { section: 'install' };
  const text = await joinPages(read, { ...(await read(handle, more)), handle }, 20_000, more);
  expect(text).toMatch(
    /^## `Install`\n\n```\n# not a heading\n```\n\n(début\s){6000}\n### Example\n\none\n\n$/,
  );
});

test('a repeated heading is chosen by offset, and a missing one gives the outline', async () => {
  const { get, read } = await serving(PAGE, 'text/html');
  const { handle, outline } = await get();
  const first = await read(handle, { section: '### Example' });
  expect(first.body).toBe('### Example\n\none\n\n');
  const [offset] = /\d+/.exec(first.note);
  expect((await read(handle, { section: 'Example', offset })).body).toBe('### Example\n\ntwo');
  expect(await read(handle, { section: 'nope' })).toMatchObject({ body: '', outline });
});

test('find counts every match and lists them all over several replies', async () => {
  const { get, read } = await serving(LOG, 'text/plain');
  const { handle } = await get();
  const first = await read(handle, { find: 'error' });
  expect(first.matches).toBe(2000);
  const listed = await joinPages(read, { ...first, handle }, 20_000, { find: 'error' });
  const lines = listed.trimEnd().split('\n');
  expect(lines).toHaveLength(2000);
  const [offset, excerpt] = lines.at(-1).split(': ');
  expect(excerpt).toBe('19990 é ERROR');
  expect((await read(handle, { offset })).body.startsWith(excerpt)).toBe(true);
});

test('bad arguments are named', async () => {
  const { get, read, home } = await serving(LOG, 'text/plain');
  const { handle } = await get();
  await expect(read('../config.json')).rejects.toThrow(/^INVALID_ARGUMENTS: handle is unknown/);
  await expect(read(handle, { offset: 1e9 })).rejects.toThrow(/past the end/);
  await expect(read(handle, { find: 'a', select: '$' })).rejects.toThrow(/only one/);
  await expect(read(handle, { select: '$[' })).rejects.toThrow(/not a JSONPath/);
  for (const name of readdirSync(home.results)) utimesSync(join(home.results, name), 0, 0);
  await expect(read(handle)).rejects.toThrow(/expired/);
});

test('a handle works in another process, and neither it nor the text is written down', async () => {
  const origin = await startOrigin(reply(LOG));
  const home = scratchHome(allowing(origin));
  const made = await runCli(home, 'call', 'http_request', JSON.stringify({ url: origin.url }));
  const { handle, body, next_offset: offset } = JSON.parse(made.stdout);

  const server = await connect(home);
  const next = await server.call('read_result', { handle, offset });
  expect(LOG.startsWith(body + next.body)).toBe(true);
  await expect(server.call('read_result', { id: handle })).rejects.toThrow(/INVALID_ARGUMENTS/);
  const written = everythingIn(home) + server.log() + made.stderr;
  expect(written).not.toContain(handle.slice(-32));
  expect(written).not.toContain('ERROR\r\n');
});

test('costly JSON and HTML neither block nor end the built server', async () => {
  const bodies = {
    '/deep': '['.repeat(100_000) + ']'.repeat(100_000),
    '/nested': `${'[1,'.repeat(900)}1${']'.repeat(900)}`,
    '/wide': `[${'{},'.repeat(5_000_000)}7]`,
    '/page': `<html>${'<p>word</p>'.repeat(40_000)}`,
    '/small': 'ok',
  };
  const origin = await startOrigin(({ url }, response) => response.end(bodies[url]));
  const env = { NODE_OPTIONS: '--max-old-space-size=512' };
  const server = await connect(scratchHome(allowing(origin)), { env });
  const get = (path, more = {}) => server.call('http_request', { url: origin.url + path, ...more });

  const endless = get('/nested', { select: '$..*..*..*..*..nope', timeout: 3 });
  expect(await Promise.race([endless, get('/small')])).toMatchObject({ body: 'ok' });
  expect(await endless).toMatchObject({ status: 200, note: expect.stringMatching(/deadline/) });

  const deep = await get('/deep', { select: '$..*' });
  expect(deep.note).toMatch(/1000 levels/);
  expect(bytesOf(deep)).toBeLessThanOrEqual(20_000);
  expect((await get('/nested', { select: '$..*..*' })).note).toMatch(/over 64 MB/);
  expect((await get('/wide', { select: '$[-1]' })).body).toBe('7');
  expect((await get('/page')).body).toMatch(/^word\n\nword/);
});
