import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { allowing, startEngine } from '../../support/engine.ts';
import { startOrigin } from '../../support/origin.ts';
import { bytesOf, joinPages, serving } from '../../support/results.ts';

const JSON_TYPE = 'application/json';
const hex = (digits) => Buffer.from(digits, 'hex');
const concat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const GBK = hex('c4e3bac3cac0bde7');
const SHIFT_JIS = hex('93fa967b8cea');
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const ZIP = concat('PK\x03\x04', hex('0a0000000000'), 'a.txt hello');
const NOISE = createHash('shake256', { outputLength: 4000 }).digest();
const items = Array.from({ length: 5000 }, (_, id) => ({ id, name: `item ${id}`.padEnd(80) }));
const LARGE_JSON = JSON.stringify({ items, total: 5000 });

describe('charsets', () => {
  test.for([
    ['GBK in Content-Type', GBK, 'text/plain; charset=GBK', '你好世界'],
    [
      'Shift_JIS in a meta tag',
      concat('<meta charset=Shift_JIS><p>', SHIFT_JIS),
      'text/html',
      '日本語',
    ],
    ['a header over a meta tag', '<meta charset=gbk><p>é', 'text/html; charset="UTF-8"', 'é'],
    ['Latin-1 as windows-1252', hex('8093e994'), 'text/plain;charset=iso-8859-1', '€“é”'],
    ['a BOM over a header', '\ufeffé', 'text/plain; charset=gbk', 'é'],
    ['UTF-16 by its BOM', Buffer.from('\ufeffhi é', 'utf16le'), undefined, 'hi é'],
    ['no charset', '<p>é日本', 'text/html', 'é日本'],
    ['an unknown charset', 'é', 'text/plain; charset=nonsense', 'é'],
    ['a meta tag inside JSON', '["<meta charset=gbk>é"]', JSON_TYPE, '["<meta charset=gbk>é"]'],
    ['JSON that declares GBK', concat('"', GBK, '"'), `${JSON_TYPE};charset=gbk`, '"你好世界"'],
  ])('%s', async ([, body, type, text]) => {
    expect((await (await serving(body, type)).get()).body).toBe(text);
  });

  test('bytes that no charset explains are pointed out', async () => {
    const { get } = await serving(Buffer.from('café crème', 'latin1'), 'text/csv');
    expect((await get()).note).toMatch(/not UTF-8/);
  });

  test.for(['utf8', 'latin1'] as const)('a header in %s is readable', async (encoding) => {
    const origin = await startOrigin((_request, response) =>
      response
        .setHeader('x-name', Buffer.from('résumé', encoding).toString('latin1'))
        .end(Buffer.from('ok')),
    );
    const { headers } = await startEngine(allowing(origin)).http(origin.url);
    expect(headers['x-name']).toBe('résumé');
  });

  test('a GBK body too large for memory pages back whole', async () => {
    const body = concat('a', Buffer.alloc(GBK.length * 600_000, GBK));
    const config = { results: { replyKilobytes: 1000 } };
    const { get, read } = await serving(body, 'text/plain; charset=gbk', { config });
    const text = await joinPages(read, await get(), 1e6);
    expect(text === `a${'你好世界'.repeat(600_000)}`).toBe(true);
  });
});

describe('reply size', () => {
  test.for([
    ['multi-byte text with CRLF', 'é日本😀\r\n'.repeat(9000), 'text/plain'],
    ['text that JSON escaping inflates', '"\\\x01\n'.repeat(4000), 'text/plain'],
    ['JSON', LARGE_JSON, JSON_TYPE],
    ['Markdown that is all headings', '# a heading\n'.repeat(9000), 'text/markdown'],
  ])('%s pages back exactly, with one request', async ([, body, type]) => {
    const { get, read, origin } = await serving(body, type);
    const first = await get();
    expect(first).toMatchObject({ truncated: true, size: Buffer.byteLength(body) });
    expect(await joinPages(read, first)).toBe(body);
    expect(origin.requests).toHaveLength(1);
  });

  test.for([1, 20])('huge headers go behind a handle at %i KB', async (replyKilobytes) => {
    const headers = { 'x-huge': 'h'.repeat(12_000), link: '</next>; rel=next' };
    const config = { results: { replyKilobytes } };
    const { get, read } = await serving(LARGE_JSON, JSON_TYPE, { headers, config });
    const first = await get();
    expect(bytesOf(first)).toBeLessThanOrEqual(replyKilobytes * 1000);
    expect(first.headers.link).toBe(headers.link);
    const handle = first.headers_handle;
    const head = await joinPages(read, { ...(await read(handle)), handle });
    expect(JSON.parse(head).headers).toMatchObject(headers);
  });

  test('the text block has the status, the headers and the body unescaped', async () => {
    const { run, origin } = await serving('{"a":"b"}\n', JSON_TYPE, { status: 422 });
    const { content } = await run('http_request', { url: origin.url });
    expect(content[0].text).toMatch(
      /^status: 422\n[^]* content-type: application\/json\n[^]*\n\n{"a":"b"}\n$/,
    );
  });
});

describe('select', () => {
  test('a 19-digit id keeps every digit, whole or selected', async () => {
    const body = '{"id": 1234567890123456789, "n": 9007199254740993}';
    const { get } = await serving(body, JSON_TYPE);
    expect((await get()).body).toBe(body);
    expect((await get({ select: '$.id' })).body).toBe('1234567890123456789');
  });

  test('one field of 500 KB shows under 1.5 KB, and the rest stays within reach', async () => {
    const headers = Object.fromEntries(
      items.slice(0, 40).map(({ id }) => [`x-${id}`, 'v'.repeat(40)]),
    );
    const { get, read } = await serving(LARGE_JSON, JSON_TYPE, { headers });
    const result = await get({ select: '$.total' });
    expect(result).toMatchObject({ body: '5000', truncated: false });
    expect(bytesOf(result)).toBeLessThan(1500);
    expect((await read(result.source_handle, { select: '$.items[-1].id' })).body).toBe('4999');
  });

  test('a long selection is paged', async () => {
    const { get, read } = await serving(LARGE_JSON, JSON_TYPE);
    const text = await joinPages(read, await get({ select: '$.items[*].name' }));
    expect(JSON.parse(text)).toEqual(items.map(({ name }) => name));
  });

  test('a bad path is refused before anything is sent', async () => {
    const { get, origin } = await serving('{}', JSON_TYPE);
    await expect(get({ method: 'POST', select: '$.a[' })).rejects.toThrow(
      /^INVALID_ARGUMENTS: select/,
    );
    expect(origin.connections()).toBe(0);
  });

  test('a filter that matches nothing gives an empty array, and the way to try again', async () => {
    const { get, read } = await serving('{"jobs":[{"ok":true}]}', JSON_TYPE);
    const result = await get({ select: '$.jobs[?@.ok == false]' });
    expect(result).toMatchObject({ body: '[]', sketch: expect.stringContaining('"ok"') });
    expect((await read(result.source_handle, { select: '$..ok' })).body).toBe('[true]');
  });

  test.for([
    ['{"id":1,"error":"no"}', 500, /status is 500/],
    ['{"id":1,}', 200, /not JSON.*line 1, column 9/],
    ['{"other":1}', 201, /matches nothing/],
  ] as const)(
    '%s with status %i is kept when it cannot be selected from',
    async ([body, status, why]) => {
      const result = await (await serving(body, JSON_TYPE, { status })).get({ select: '$.id' });
      expect(result).toMatchObject({ status, body, note: expect.stringMatching(why) });
    },
  );

  test('an empty 204 typed as JSON is a success', async () => {
    const { get } = await serving('', JSON_TYPE, { status: 204 });
    for (const select of [undefined, '$.id']) {
      const result = await get({ method: 'DELETE', select });
      expect(result).toMatchObject({ status: 204, body: '', truncated: false });
    }
  });

  test('a miss or a cut in long JSON comes with its sketch', async () => {
    const missed = await (await serving(LARGE_JSON, JSON_TYPE)).get({ select: '$.nope' });
    expect(missed.sketch).toBe('{"items":[5000 × {"id":number,"name":string}],"total":number}');

    const config = { results: { maxMegabytes: 0.1 } };
    const cut = await (await serving(LARGE_JSON, JSON_TYPE, { config })).get({ select: '$.total' });
    expect(cut.note).toMatch(/cut short/);
    expect(cut.sketch).toMatch(/^{"items":\[\d+ × {"id"/);
  });

  test('regular expressions and large documents are served by the worker', async () => {
    const body = `[${Array(10).fill(LARGE_JSON).join()}]`;
    const { get } = await serving(body, JSON_TYPE);
    const select = "$[9].items[?match(@.name, 'item 499[89] +')].id";
    const results = await Promise.all(Array.from({ length: 6 }, () => get({ select })));
    expect(results.map(({ body }) => body)).toEqual(Array(6).fill('[4998,4999]'));
  });
});

describe('HTML', () => {
  test('a page whose main content is a sliver keeps all its text', async () => {
    const page =
      '<nav>menu</nav><main>sliver</main><aside>prices</aside><form>terms</form><footer>end';
    const { get } = await serving(page, 'text/html');
    expect((await get()).body).toBe('menu\n\nsliver\n\nprices\n\nterms\n\nend');
    for (const format of ['raw', 'HTML']) expect((await get({ format })).body).toBe(page);
  });

  test.for(['{"html": "<b>x</b>"}', 'two\n  lines'])(
    '%s sent as text/html is left alone',
    async (body) => {
      expect((await (await serving(body, 'text/html')).get()).body).toBe(body);
    },
  );

  test('links are resolved against the address after redirects', async () => {
    const origin = await startOrigin(({ url }, response) =>
      url === '/'
        ? response.writeHead(302, { location: '/docs/' }).end()
        : response.end('<!doctype html><a href="x">x</a>'),
    );
    const { body } = await startEngine(allowing(origin)).http(origin.url);
    expect(body).toBe(`[x](${origin.url}/docs/x)`);
  });

  test('a page that cannot be converted comes as HTML, with the reason', async () => {
    const result = await (await serving('<div>'.repeat(100_000), 'text/html')).get();
    expect(result.note).toMatch(/HTML, not Markdown: it nests/);
    expect(result.body).toMatch(/^<div><div>/);
  });
});

describe('images and other binaries', () => {
  test.for(['image/png', 'image/jpeg', 'text/html', undefined])(
    'a PNG typed %s is an image',
    async (type) => {
      const { run, origin } = await serving(PNG, type);
      const { content, output } = await run('http_request', { url: origin.url });
      expect(content[1]).toEqual({
        type: 'image',
        mimeType: 'image/png',
        data: PNG.toString('base64'),
      });
      expect(output.body).toContain(`image/png, ${PNG.length} bytes`);
    },
  );

  test.for([
    ['a zip', ZIP, 'application/zip', 'application/zip'],
    ['a zip typed as text', ZIP, 'text/plain', 'application/zip'],
    ['noise with no type', NOISE, undefined, 'application/octet-stream'],
    ['noise typed as JSON', NOISE, JSON_TYPE, 'application/octet-stream'],
    ['a PDF', '%PDF-1.7\n1 0 obj', undefined, 'application/pdf'],
    ['an image over the limit', concat(PNG, Buffer.alloc(4e6)), 'image/png', 'image/png'],
  ])('%s is given as type and size', async ([, body, type, named]) => {
    const { run, origin } = await serving(body, type);
    const { content, output } = await run('http_request', { url: origin.url });
    expect(content).toHaveLength(1);
    expect(output.body).toMatch(
      new RegExp(`^\\[${String(named)}, ${body.length} bytes: .*not shown`),
    );
  });

  test.for([
    ['<svg><text>é</text></svg>', 'image/svg+xml'],
    ['not found', 'image/png'],
    ['key = "é"', 'application/octet-stream'],
    ['\x1b[31mred\x08\0', 'text/plain'],
  ])('%j typed %s is text', async ([body, type]) => {
    expect((await (await serving(body, type)).get()).body).toBe(body);
  });
});

test('plain text that is labelled HTML keeps its lines and angle brackets', async () => {
  const trace = 'expected a < b, got List<String>\n  at Object.<anonymous> (a.js:1)';
  expect((await (await serving(trace, 'text/html')).get()).body).toBe(trace);
});
