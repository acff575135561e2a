import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { defaultConfig } from '../../src/config/parse.ts';
import { liftableTarget, offerFor } from '../../src/extension/activity/allow.ts';
import { cacheContents } from '../../src/extension/activity/cache-contents.ts';
import { hitCounter, savingsOf } from '../../src/extension/activity/cache-use.ts';
import { exportCalls } from '../../src/extension/activity/export.ts';
import { feed, switched } from '../../src/extension/activity/feed.ts';
import { callFigures } from '../../src/extension/activity/figures.ts';
import { argumentsOf, describeGaps } from '../../src/extension/activity/recorded.ts';
import { searchCalls } from '../../src/extension/activity/search.ts';
import { trendsOver } from '../../src/extension/activity/trends.ts';
import { observable } from '../../src/extension/observable.ts';
import { cacheContent } from '../../src/extension/views/cache-view.ts';
import { redactArguments } from '../../src/policy/redact-arguments.ts';
import { callOf, writeAuditFile } from '../support/audit.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { auditOf, scratchDirectory, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { fc } from '../support/property.ts';

const NOW = Date.parse('2027-01-15T12:01:00Z');
const ago = (minutes, facts = {}) =>
  callOf({ time: new Date(NOW - minutes * 60_000).toISOString(), ...facts });

test('a search reads on to the oldest file, keeps the latest matches, and follows the filter', async () => {
  const home = scratchHome();
  const padded = { arguments: { text: 'x'.repeat(1500) } };
  writeAuditFile(home, [ago(9000, { client: 'rare', status: 'RUNNING' })]);
  const calls = Array.from({ length: 3000 }, (_, index) => ago(3000 - index, padded));
  writeAuditFile(home, calls);

  const filter = observable({ client: ['rare'] });
  const found = switched(filter, (chosen) => feed(searchCalls(home, chosen)));
  const readings = [];
  const subscription = found.onChange((reading: any) => readings.push(reading.data));
  onTestFinished(() => subscription.dispose());
  await expect
    .poll(() => readings, { timeout: 10_000 })
    .toMatchObject([
      { matches: 0, searched: 3000 },
      { matches: 1, searched: 3001, progress: 1, calls: [{ status: 'UNKNOWN' }] },
    ]);

  filter.set({ client: ['agent'] });
  await expect.poll(() => readings.at(-1)?.matches, { timeout: 10_000 }).toBe(3000);
  expect(readings.at(-1).calls).toEqual(calls.slice(-1000).reverse());
});

describe('trends', () => {
  test('count each call in its interval, and let go of it as the range moves on', async () => {
    const home = scratchHome();
    writeAuditFile(home, [
      ago(70),
      ago(30, { status: 'DENIED', target: 'tcp://db.test:5432' }),
      ago(30, { status: 'RATE_LIMITED' }),
      ago(0, { status: 'RUNNING', client: 'other' }),
      ...['hit', 'revalidated', 'miss', 'bypass'].map((cache) => ago(0, { cache })),
    ]);
    let now = NOW;
    const source = trendsOver(home, 'hour', () => now);
    const trends = await source.read();
    expect(trends).toMatchObject({
      total: { calls: 7, errors: 1, denied: 1, limited: 1, hits: 2, lookups: 3 },
      clients: [
        ['agent', 6],
        ['other', 1],
      ],
      deniedHosts: [['db.test:5432', 1]],
    });
    expect(trends.intervals.filter(({ calls }) => calls > 0)).toMatchObject([
      { start: NOW - 31 * 60_000, calls: 2 },
      { start: NOW - 60_000, calls: 5 },
    ]);
    now += 40 * 60_000;
    expect((await source.read()).total).toMatchObject({ calls: 5, denied: 0 });
  });

  test('give percentiles within 1% of the exact ones', async () => {
    const durations = fc.array(fc.double({ min: 0.01, max: 600_000, noNaN: true }), {
      minLength: 1,
      maxLength: 200,
      size: 'max',
    });
    const isClose = fc.asyncProperty(durations, async (times) => {
      const home = scratchHome();
      const calls = times.map((duration_ms) => ago(0, { duration_ms }));
      writeAuditFile(home, calls);
      const { total } = await trendsOver(home, 'day', () => NOW).read();
      for (const [name, exact] of Object.entries(callFigures(calls).latency))
        expect(Math.abs(total.latency[name] / exact - 1)).toBeLessThan(0.01);
    });
    await fc.assert(isClose, { numRuns: 30 });
  });
});

describe('the cache', () => {
  test('credits hits to the entry that served them, whatever spelling asked for it', async () => {
    const cacheable = reply('ok', { 'cache-control': 'max-age=600' });
    const origin = await startOrigin((request, response) =>
      (request.url === '/old' ? reply('', { location: '/new' }, 302) : cacheable)(
        request,
        response,
      ),
    );
    const { home, http } = startEngine(allowing(origin));
    await http(`${origin.url}/a?q=x%20y`);
    await http(`${origin.url}/a#top`, { query: { q: 'x y' } });
    await http(`${origin.url}/a`);
    for (let turn = 0; turn < 3; turn++) await http(`${origin.url}/old`);
    for (let turn = 0; turn < 2; turn++) await http(`${origin.url}/b`, { query: { token: 'abc' } });

    const hitsOn = hitCounter(await auditOf(home));
    const { latest } = await cacheContents(home, 20).read();
    const hits = latest.map((entry) => [entry.url.replace(origin.url, ''), hitsOn(entry)]);
    expect(Object.fromEntries(hits)).toEqual({
      '/a?q=x%20y': 1,
      '/a': 0,
      '/new': 2,
      '/b?token=[redacted]': 1,
    });
    expect(latest.map((entry) => hitsOn({ ...entry, storedAt: Date.now() + 50 }))).toEqual([
      0, 0, 0, 0,
    ]);
    expect(await cacheContents(home, 3).read()).toMatchObject({ entries: 4, hasMore: true });
  });

  test('claims only the time that the log can show', () => {
    const calls = [
      ['a', 'miss', 100],
      ['a', 'miss', 300],
      ['a', 'hit', 10],
      ['a', 'revalidated', 50],
      ['b', 'hit', 1],
    ].map(([target, cache, duration_ms]: any) => callOf({ target, cache, duration_ms }));
    expect(savingsOf(calls)).toEqual({ requests: 2, ms: 190 });
  });

  test('says when an entry is stale, and may have more hits than are loaded', () => {
    const storedAt = Date.now() - 150 * 60_000;
    const entry = {
      path: 'p',
      url: 'https://a.test/',
      status: 200,
      bytes: 5,
      storedAt,
      freshUntil: 0,
    };
    const data = { entries: 1, bytes: 5, latest: [entry], hasMore: false };
    const calls = Array.from({ length: 1000 }, () => callOf());
    const { rows } = cacheContent({ kind: 'ready', data }, calls, undefined);
    expect(rows.at(-1).children[0].description).toBe('0+ hits · 2 h old · stale · 5 B');
  });
});

describe('allowing a host', () => {
  const refused = (target, facts = {}) =>
    callOf({ status: 'DENIED', verdict: 'ask', access: 'GET', target, ...facts });
  const network = (more = {}) => ({ ...defaultConfig().network, ...more });

  test.each([
    ['http://wiki.test/a/[redacted]/b', 'GET', ['GET http://wiki.test/a', 'wiki.test:80']],
    ['http://localhost:8080/', 'POST', ['POST http://localhost:8080', 'localhost:8080']],
    ['tcp://[fd00::1]:5432', 'send', ['tcp://[fd00::1]:5432', '[fd00::1]:5432']],
  ])('%s gets rules that each admit it', async (target, access, rules) => {
    const call = refused(target, { access });
    expect(await offerFor(call, network())).toMatchObject({
      rules: rules.map((rule) => ({ rule })),
    });
    for (const rule of rules) {
      const offer = await offerFor(call, network({ allow: [rule] }));
      expect(offer).toMatchObject({ why: expect.stringContaining('already allowed') });
    }
  });

  test.each([
    ['a deny verdict', refused('http://wiki.test/', { verdict: 'deny' }), network()],
    ['a deny rule added since', refused('http://wiki.test/'), network({ deny: ['wiki.test'] })],
    ['a link-local address', refused('http://169.254.1.1/'), network()],
    ['a name for one', refused('https://a.test/', { addresses: ['169.254.1.1'] }), network()],
    ['another scheme', refused('ftp://wiki.test/'), network()],
    ['invalid settings', refused('http://wiki.test/'), undefined],
  ])('is not offered for %s', async (_case, call, settings) => {
    expect((await offerFor(call, settings)).kind).toBe('none');
  });

  test('is not offered for a call that was cancelled while it waited', () => {
    expect(liftableTarget(refused('http://wiki.test/', { status: 'CANCELLED' }))).toBeUndefined();
  });
});

test('what the audit masked or cut is named', () => {
  const gapsIn = (input) => describeGaps(redactArguments(input));
  expect(gapsIn({ url: 'https://a.test/', body: 'wait…' })).toBeUndefined();
  expect(
    gapsIn({ url: 'https://a.test/?key=1', headers: { cookie: 'a' }, body: 'x '.repeat(2000) }),
  ).toBe('The audit log has url, headers.cookie redacted, and body cut short.');
  const wide = redactArguments({ rows: Array.from({ length: 9000 }, () => 1), last: 1 });
  expect(describeGaps(wide)).toMatch(/rows\.\d+, the arguments cut short/);
  expect(Object.keys(argumentsOf(callOf({ arguments: wide })))).toEqual(['rows']);
});

test('an export replaces its file only once it is whole', async () => {
  const [home, directory] = [scratchHome(), scratchDirectory()];
  const calls = Array.from({ length: 2000 }, (_, index) => ago(0, { client: `é${index % 2}` }));
  writeAuditFile(home, calls);
  const path = join(directory, 'calls');
  writeFileSync(path, 'earlier');
  const signal = new AbortController().signal;
  const request = { filter: { client: ['é1'] }, format: 'jsonl', path, signal } as const;

  await expect(exportCalls(home, { ...request, signal: AbortSignal.abort() })).rejects.toThrow();
  await expect(exportCalls(home, { ...request, path: join(directory, 'a/b') })).rejects.toThrow(
    'ENOENT',
  );
  expect([readdirSync(directory), readFileSync(path, 'utf8')]).toEqual([['calls'], 'earlier']);

  expect(await exportCalls(home, request)).toBe(1000);
  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(
    calls.filter(({ client }) => client === 'é1'),
  );
  await exportCalls(home, { ...request, format: 'csv' });
  expect(readFileSync(path, 'utf8')).toMatch(/^\ufefftime,.*\r\n.*"é1"/);
});
