import { appendFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exportLines } from '../../src/store/audit/export.ts';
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
    expect(await step()).toEqual({ sum: ['b', 'c'], unended: [], progress: 1 });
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

test('no text becomes a formula, another cell or another row in CSV', async () => {
  const unit = fc.constantFrom(...'=+-@＝;,"\' \t\r\na1'.split(''));
  await fc.assert(
    fc.asyncProperty(fc.string({ unit }), async (client) => {
      const [header, row] = await all(exportLines([callOf({ client })], 'csv'));
      const cells = [...`${row},`.matchAll(/("(?:[^"]|"")*"|[\d.]*),/gy)];
      expect(cells).toHaveLength(header.split(',').length);
      expect(row).not.toMatch(/[\r\n\t]/);
      for (const cell of [...cells.map(([text]) => text), ...row.split(';')])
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
