import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { workspace } from '../support/files.ts';
import { fc } from '../support/property.ts';
import { bytesOf, joinPages } from '../support/results.ts';

const SAVED_AS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};
const numbered = (count) => Array.from({ length: count }, (_, at) => `${at + 1} né "字" 😀\n`);

/** Every page, by repeating the call with each next_offset. */
async function readAll(read, path, more = {}, limit = 20_000) {
  let text = '';
  for (let offset = 0; offset !== undefined; ) {
    const page = await read(path, { ...more, offset });
    expect(bytesOf(page)).toBeLessThanOrEqual(limit);
    expect(page.truncated).toBe(page.next_offset !== undefined);
    text += page.text;
    offset = page.next_offset;
  }
  return text;
}

describe.each(Object.entries(SAVED_AS))('a file in %s', (_name, save) => {
  test('gives any range of lines, in pages that join exactly', async () => {
    const { root, read } = workspace({}, { results: { replyKilobytes: 1 } });
    const unit = fc.constantFrom(
      'a',
      'é',
      '字',
      '😀',
      '"',
      '\t',
      '\\',
      ' ',
      'long line '.repeat(30),
    );
    const line = fc
      .tuple(fc.string({ unit }), fc.constantFrom('\n', '\r\n'))
      .map((p) => p.join(''));
    const number = fc.integer({ min: 1, max: 12 });
    const cases = [fc.array(line), fc.string({ unit }), number, number] as const;
    await fc.assert(
      fc.asyncProperty(...cases, async (ended, last, from, count) => {
        const lines = last ? [...ended, last] : ended;
        writeFileSync(join(root, 'a'), save(lines.join('')));
        const all = (more) => readAll(read, 'a', more, 1000);
        expect(await all({})).toBe(lines.join(''));
        expect(await all({ tail: count })).toBe(lines.slice(-count).join(''));
        const start = Math.max(1, Math.min(from, lines.length));
        expect(await all({ start_line: start, end_line: start + count - 1 })).toBe(
          lines.slice(start - 1, start - 1 + count).join(''),
        );
      }),
      { numRuns: 25 },
    );
  }, 30_000);

  test('of several chunks joins the same by offset and by handle', async () => {
    const lines = numbered(70_000);
    const { read, call } = workspace(
      { a: save(lines.join('')) },
      { results: { replyKilobytes: 300 } },
    );
    expect(await readAll(read, 'a', {}, 300_000)).toBe(lines.join(''));

    const { text, ...first } = await read('a');
    const more = (handle, input) => call('read_result', { handle, ...input });
    expect(await joinPages(more, { ...first, body: text }, 300_000)).toBe(lines.join(''));
    expect(await readAll(read, 'a', { tail: 30_000 }, 300_000)).toBe(lines.slice(-30_000).join(''));
    expect(await read('a', { start_line: 69_998, end_line: 80_000 })).toMatchObject({
      text: lines.slice(-3).join(''),
      end_line: 70_000,
    });
  }, 30_000);
});

test('a file too large to copy is paged from the disk', async () => {
  const line = `${'x'.repeat(99)}\n`;
  const { read } = workspace({ log: `${line.repeat(180_000)}end\n` });
  const first = await read('log');
  expect(first).toMatchObject({
    truncated: true,
    file_bytes: 18_000_004,
    note: expect.stringMatching('repeat this call'),
  });
  expect(first.handle).toBeUndefined();
  expect(bytesOf(first)).toBeLessThanOrEqual(20_000);
  expect((await read('log', { offset: 18_000_000 })).text).toBe('end\n');
  expect((await read('log', { tail: 2 })).text).toBe(`${line}end\n`);
});

test('the handle of a tail holds still while the log grows', async () => {
  const lines = numbered(5000);
  const { root, read, call } = workspace({ log: lines.join('') });
  const { text, ...first } = await read('log', { tail: 3000 });
  appendFileSync(join(root, 'log'), 'later\n');
  const more = (handle, input) => call('read_result', { handle, ...input });
  expect(await joinPages(more, { ...first, body: text })).toBe(lines.slice(-3000).join(''));
});

test('a lone CR ends lines only in a file with no LF', async () => {
  const { read } = workspace({ mac: 'a\rb\rc', bar: '10%\r99%\ndone\n' });
  expect((await read('mac', { start_line: 2, end_line: 2 })).text).toBe('b\r');
  expect((await read('bar', { start_line: 2 })).text).toBe('done\n');
});

test('a legacy encoding is pointed out, and read once it is named', async () => {
  const { read, count } = workspace({
    latin: Buffer.from('caf\xe9 \x80', 'latin1'),
    chinese: Buffer.from('c4e3bac3', 'hex'),
    wide: Buffer.from('plain text', 'utf16le'),
    marked: '\ufeffcafé',
  });
  expect((await read('latin')).note).toMatch(/give encoding/);
  expect((await count('latin')).note).toMatch(/give encoding/);
  expect(await read('latin', { encoding: 'latin1' })).toMatchObject({
    text: 'café €',
    note: undefined,
  });
  expect((await read('chinese', { encoding: 'GBK' })).text).toBe('你好');
  await expect(read('wide')).rejects.toThrow(/give encoding utf-16le/);
  expect((await read('wide', { encoding: 'utf-16le' })).text).toBe('plain text');
  expect((await read('marked', { encoding: 'gbk' })).text).toBe('café');
  await expect(read('latin', { encoding: 'klingon' })).rejects.toThrow(
    /^INVALID_ARGUMENTS: encoding/,
  );
});

test('a binary file is named as one, and a log with colours is not', async () => {
  const { read, count } = workspace({
    'a.gz': gzipSync('text'),
    'a.pdf': '%PDF-1.7\n',
    'a.db': Buffer.concat([Buffer.from('SQLite format 3'), Buffer.alloc(4000)]),
    utf32: Buffer.from('fffe000061000000', 'hex'),
    log: '\x1b[31mfailed\x1b[0m\x07\n',
  });
  await expect(read('a.gz')).rejects.toThrow(
    /^FAILED: .* binary file \(application\/gzip, \d+ B\), not text\.$/,
  );
  await expect(count('a.pdf')).rejects.toThrow(/binary file \(application\/pdf/);
  await expect(read('a.db')).rejects.toThrow(/binary file.*not text\.$/);
  await expect(read('utf32')).rejects.toThrow(/UTF-32/);
  expect((await read('log')).text).toContain('failed');
});

test('JSON can be selected from, long text comes with a guide, and HTML stays as it is', async () => {
  const items = Array.from({ length: 60_000 }, (_, id) => ({ id, name: `item ${id}` }));
  const html = '<!doctype html><h1>Title</h1>';
  const { read } = workspace({
    'a.json': JSON.stringify({ items }),
    'a.md': `# One\n${'text\n'.repeat(9000)}# Two\n`,
    'a.html': html,
  });
  expect((await read('a.json', { select: '$.items[-1].name' })).text).toBe('"item 59999"');
  expect((await read('a.json')).sketch).toContain('60000 ×');
  expect((await read('a.md')).outline).toContain('Two');
  expect((await read('a.html')).text).toBe(html);
});

test('a select that cannot be applied gives the text, and names no field that is not there', async () => {
  const { text, note } = await workspace({ a: 'plain' }).read('a', { select: '$.a' });
  expect(text).toBe('plain');
  expect(note).toMatch(/^select was not applied/);
  expect(note).not.toContain('body');
});

test.each([
  [{ start_line: 3 }, /past the end: the file has 2 lines/],
  [{ start_line: 2, end_line: 1 }, /end_line/],
  [{ tail: 1, start_line: 1 }, /either tail/],
  [{ offset: 5 }, /offset is past the end/],
  [{ offset: 500 }, /offset is past the end/],
  [{ offset: 1, select: '$' }, /offset cannot/],
])('%j is explained', async (more, message) => {
  await expect(workspace({ a: 'a\nb\n' }).read('a', more)).rejects.toThrow(message);
});
