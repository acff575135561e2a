import { appendFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exportText } from '../../src/store/audit/export.ts';
import { matcher } from '../../src/store/audit/filter.ts';
import { newestCalls, oldestCalls } from '../../src/store/audit/reader.ts';
import { scanAudit } from '../../src/store/audit/scan.ts';
import { callOf, recordsOf, writeAuditFile } from '../support/audit.ts';
import { runCli } from '../support/client.ts';
import { scratchHome } from '../support/home.ts';
import { fc } from '../support/property.ts';

const at = (seconds, facts = {}) =>
  callOf({ time: new Date(1.8e12 + seconds * 1000).toISOString(), ...facts });

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

test('both readers put the calls of overlapping files in order', async () => {
  const files = fc.array(fc.array(fc.nat(60), { minLength: 1 }), { maxLength: 5 });
  const isOrdered = fc.asyncProperty(files, async (seconds) => {
    const home = scratchHome();
    const calls = seconds.map((file) => file.toSorted((a, b) => a - b).map((second) => at(second)));
    for (const file of calls) writeAuditFile(home, file);
    const timesOf = (list) => list.map(({ time }) => time);
    const times = timesOf(calls.flat()).sort();
    expect(timesOf(await all(oldestCalls(home)))).toEqual(times);
    expect(timesOf(await all(newestCalls(home)))).toEqual(times.reverse());
  });
  await fc.assert(isOrdered, { numRuns: 40 });
});

test('a call that never ended keeps its place, across many chunks', async () => {
  const home = scratchHome();
  const later = Array.from({ length: 500 }, () => at(2, { arguments: { text: 'é'.repeat(900) } }));
  writeAuditFile(home, [at(1, { status: 'RUNNING' }), ...later]);
  const [first, ...rest] = await all(oldestCalls(home));
  expect(first.status).toBe('UNKNOWN');
  expect(rest).toEqual(later);
});

describe('a scan', () => {
  const scanOf = (home, since?) =>
    scanAudit<string[]>(home, {
      since,
      empty: () => [],
      add: (sum, call) => sum.push(call.client),
    });

  test('counts each call once, through a half-written line, and forgets a pruned file', async () => {
    const home = scratchHome();
    const old = writeAuditFile(home, [at(1, { client: 'a' })]);
    const path = writeAuditFile(home, [at(2, { client: 'b' })]);
    const step = scanOf(home);
    const records = recordsOf(at(3, { client: 'c' }));
    appendFileSync(path, records.slice(0, -20));
    const torn = await step();
    expect([torn.sum.toSorted(), torn.progress]).toEqual([['a', 'b'], 1]);
    expect(torn.unended).toMatchObject([{ client: 'c', status: 'UNKNOWN' }]);

    appendFileSync(path, records.slice(-20));
    expect((await step()).sum.toSorted()).toEqual(['a', 'b', 'c']);
    rmSync(old);
    expect(await step()).toEqual({ sum: ['b', 'c'], ended: 2, unended: [], progress: 1 });
  });

  test('takes a large log in steps, newest first, and skips files that are too old', async () => {
    const home = scratchHome();
    const input = { text: 'x'.repeat(5 * 2 ** 20) };
    for (const second of [1, 2, 3])
      writeAuditFile(home, [at(second, { client: `${second}`, arguments: input })]);
    const step = scanOf(home, 1.8e12 + 2000);
    expect(await step()).toMatchObject({ sum: ['3'], progress: expect.closeTo(0.5) });
    expect(await step()).toMatchObject({ sum: ['3', '2'], progress: 1 });
  });
});

test.each([
  [{}, true],
  [{ client: [], text: '  ' }, true],
  [{ client: ['other', 'agent'], tool: ['http_request'], status: ['DENIED'] }, true],
  [{ client: ['age'] }, false],
  [{ client: ['agent'], status: ['OK'] }, false],
  [{ text: 'EXAMPLE.test  denied' }, true],
  [{ text: 'example.test absent' }, false],
  [{ text: String.raw`"C:\temp"` }, true],
  [{ text: '.*' }, false],
  [{ text: '2027' }, false],
])('the filter %j gives %s', (filter, expected) => {
  const input = { body: [{ path: String.raw`"C:\temp"` }] };
  const call = at(0, { status: 'DENIED', target: 'http://example.test/', arguments: input });
  expect(matcher(filter)(call)).toBe(expected);
});

test('passing over records unparsed never loses a match', async () => {
  const awkward = [
    'İ',
    'i',
    'I',
    'K',
    'k',
    'Σ',
    'σ',
    'ς',
    'ẞ',
    'é',
    'É',
    '😀',
    '\ud83d',
    '"',
    '\\',
  ];
  const unit = fc.constantFrom(...awkward, ...'\n\u0001\u0307 .*[(/-n'.split(''));
  const text = fc.oneof(fc.string({ unit }), fc.string({ unit: 'grapheme' }));
  const cases = fc.tuple(text, text, fc.nat(8), fc.nat(8), fc.constantFrom('OK', 'RUNNING'));
  const home = scratchHome();
  await fc.assert(
    fc.asyncProperty(cases, async ([client, summary, from, length, status]) => {
      const path = writeAuditFile(home, [at(1, { client, summary, status })]);
      const [call] = await all(oldestCalls(home));
      const parts = [call.client, call.summary, call.status].map((value) =>
        value.toLowerCase().slice(from, from + length),
      );
      const filter = { client: [client], status: [call.status], text: parts.join(' ') };
      expect(await all(oldestCalls(home, filter))).toEqual([call]);
      expect(await all(newestCalls(home, filter))).toEqual([call]);
      rmSync(path);
    }),
  );
});

test('a torn record counts as absent, and one in another layout is read', async () => {
  const home = scratchHome();
  const path = writeAuditFile(home, [at(1, { client: 'whole' })]);
  const [tornEnd, tornStart, spaced] = ['torn end', 'torn start', 'spaced'].map((client, index) =>
    recordsOf(at(2 + index, { client })),
  );
  appendFileSync(path, tornEnd.slice(0, -10) + recordsOf(at(2)).split('\n')[1] + '\n');
  appendFileSync(path, `${tornStart.split('}\n')[0]}\n${spaced.replaceAll('":', '": ')}`);
  const told = (calls) => calls.map(({ client, status }) => `${client}: ${status}`).sort();
  const expected = ['spaced: OK', 'torn end: UNKNOWN', 'whole: OK'];

  expect(told(await all(oldestCalls(home)))).toEqual(expected);
  expect(told(await all(newestCalls(home)))).toEqual(expected);
  const scan = await scanAudit(home, { empty: () => [], add: (sum, call) => sum.push(call) })();
  expect(told([...scan.sum, ...scan.unended])).toEqual(expected);
  expect(await all(newestCalls(home, { client: ['spaced'] }))).toHaveLength(1);
});

test('no text becomes a formula, another cell or another row in CSV', async () => {
  const unit = fc.constantFrom(...'=+-@＝;,"\' \t\r\na1'.split(''));
  await fc.assert(
    fc.asyncProperty(fc.string({ unit }), async (client) => {
      const [text] = await all(exportText([callOf({ client })], 'csv'));
      const [header, row, ...rest] = text.split('\n');
      expect(rest).toEqual(['']);
      const cells = [...`${row},`.matchAll(/("(?:[^"]|"")*"|[\d.]*),/gy)];
      expect(cells).toHaveLength(header.split(',').length);
      expect(row).not.toMatch(/[\r\n\t]/);
      for (const cell of [...cells.map(([match]) => match), ...row.split(';')])
        expect(cell).not.toMatch(/^[\s"]*[=+\-@＝]/);
    }),
  );
});

test('toolgate audit filters the whole log, in each format', async () => {
  const home = scratchHome();
  writeAuditFile(home, [
    at(1, { client: '=1+1', status: 'DENIED', summary: 'say "no", twice' }),
    at(2, { tool_name: 'tcp_connect', status: 'TIMEOUT' }),
    ...Array.from({ length: 60 }, () => at(3)),
  ]);
  const audit = async (...args) => (await runCli(home, 'audit', ...args)).stdout.trim().split('\n');

  expect(await audit('--status', 'DENIED', 'TIMEOUT')).toHaveLength(3);
  expect(await audit('--json', '--client', 'agent')).toHaveLength(61);
  expect(await audit('--json', '-n', '1', '--tool', 'tcp_connect')).toEqual([
    expect.stringContaining('TIMEOUT'),
  ]);
  expect(await audit('--csv', '--text', 'TWICE')).toEqual([
    expect.stringMatching(/^time,request_id,parent_id,client,/),
    expect.stringMatching(/,"'=1\+1",.*,"say ""no"", twice",/),
  ]);
  expect(await audit('--text', 'absent')).toEqual([expect.stringContaining('No calls match')]);
  expect(await runCli(home, 'audit', '--status', 'FINE')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('RATE_LIMITED'),
  });
  expect((await runCli(home, 'audit', '--csv', '--json')).code).toBe(2);
});
