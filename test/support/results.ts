import { expect } from 'vitest';
import { openResults } from '../../src/store/results.ts';
import { allowing, startEngine } from './engine.ts';
import { scratchHome } from './home.ts';
import { reply, startOrigin } from './origin.ts';

export const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

/** What the shaping functions need, over a scratch home. */
export function shapeContext(signal = new AbortController().signal) {
  const results = openResults(scratchHome());
  return { signal, results: async () => results };
}

/** An engine, and an origin that always answers with `body`. */
export async function serving(body, type?, { status = 200, headers = {}, config = {} } = {}) {
  const typed = type ? { 'content-type': type, ...headers } : headers;
  const origin = await startOrigin(reply(body, typed, status));
  const engine = startEngine({
    ...allowing(origin),
    rateLimits: { read_result: 'off' },
    ...config,
  });
  return {
    ...engine,
    origin,
    get: (more = {}) => engine.http(origin.url, more),
    read: (handle, more = {}) => engine.call('read_result', { handle, ...more }),
  };
}

/** The first page and all that follow it, each checked against the size limit. */
export async function joinPages(read, first, limit = 20_000, more = {}) {
  let text = '';
  for (let page = first; ; page = await read(first.handle, { offset: page.next_offset, ...more })) {
    expect(bytesOf(page)).toBeLessThanOrEqual(limit);
    text += page.body;
    if (page.next_offset === undefined) return text;
  }
}
