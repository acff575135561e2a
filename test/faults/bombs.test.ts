import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { constants, createBrotliCompress, gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { allowing } from '../support/engine.ts';
import { scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { cappedServer } from './capped.ts';

const BLOCK = Buffer.alloc(2 ** 22, 'a');
const times = (count, bytes) => Buffer.concat(Array(count).fill(bytes));

/** A gigabyte, with the largest window that a decoder must accept. */
function brotliBomb() {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return buffer(Readable.from(Array(256).fill(BLOCK)).pipe(createBrotliCompress({ params })));
}

/** Each layer repeats its members, so three of them hold terabytes. */
const layer = (inner) => times(100, gzipSync(inner));

async function against(bomb, encoding, type = 'text/plain') {
  const origin = await startOrigin(
    reply(bomb, { 'content-type': type, 'content-encoding': encoding }),
  );
  const server = cappedServer(scratchHome(allowing(origin)));
  const get = (more = {}) => server.call('http_request', { url: origin.url, ...more });
  return { ...server, origin, get };
}

test.each([
  ['gzip', () => times(1000, gzipSync(BLOCK))],
  ['br', brotliBomb],
  ['gzip, gzip, gzip', () => layer(layer(layer(BLOCK)))],
])('bombs in %s are cut at the limit, four at a time', async (encoding, make) => {
  const { get, expectWell } = await against(await make(), encoding);
  const results = Promise.all([1, 2, 3, 4].map((n) => get({ query: { n } })));
  await expectWell();
  for (const result of await results) {
    expect(result).toMatchObject({ status: 200, size: 64 * 2 ** 20, truncated: true });
    expect(result.cut).toContain('64 MB (results.maxMegabytes)');
  }
  await expectWell();
});

test('a bomb that gives no output ends at the deadline, and calls go on meanwhile', async () => {
  const nothing = layer(layer(times(100_000, gzipSync(''))));
  const { get, origin, replies, expectWell } = await against(nothing, 'gzip, gzip, gzip');
  const result = get({ timeout: 3 });
  await vi.waitUntil(() => origin.requests.length, 10_000);
  await expectWell();
  expect(replies.has(1)).toBe(false);
  expect(await result).toMatchObject({ body: '', cut: 'the deadline passed' });
  await expectWell();
});

test('a bomb of markup is given as it is, with the reason', async () => {
  const bomb = times(1000, gzipSync('<div><p>a'.repeat(2 ** 18)));
  const { get, expectWell } = await against(bomb, 'gzip', 'text/html');
  expect(await get({ timeout: 15 })).toMatchObject({
    truncated: true,
    note: expect.stringContaining('not Markdown'),
  });
  await expectWell();
});
