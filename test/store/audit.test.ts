import { appendFileSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listAuditFiles, pruneAudit } from '../../src/store/audit/files.ts';
import { tailAudit } from '../../src/store/audit/tail.ts';
import { openAuditWriter } from '../../src/store/audit/writer.ts';
import { auditOf, scratchHome } from '../support/home.ts';

const LIMITS = { maxDays: 30, maxMegabytes: 16 };
const OK = { status: 'OK', duration_ms: 1 } as const;
const DEAD_PID = 2 ** 22 + 1;

const startOf = (id, time = Date.now(), input = {}) => ({
  time: new Date(time).toISOString(),
  request_id: String(id),
  client: 'test',
  tool_name: 'tool',
  arguments: input,
});
const line = (id, time?) => `${JSON.stringify({ v: 1, event: 'start', ...startOf(id, time) })}\n`;

function writerOn(home, now = Date.now) {
  const writer = openAuditWriter(home, now);
  onTestFinished(() => writer.close());
  return writer;
}

const record = async (writer, start) => (await writer.start(start, LIMITS))(OK);

function fileOf(home, sequence, text) {
  mkdirSync(home.audit, { recursive: true });
  const path = join(home.audit, `1-${DEAD_PID}-${sequence}.jsonl`);
  writeFileSync(path, text);
  return path;
}

const idsIn = (calls) => calls.map(({ request_id }) => request_id).join();

test('joins each start with its end, also across the change to a new file', async () => {
  const home = scratchHome();
  const writer = writerOn(home);
  const endFirst = await writer.start(startOf('first'), LIMITS);
  for (let id = 0; id < 3000; id++)
    await record(writer, startOf(id, Date.now(), { text: 'é'.repeat(1000) }));
  await endFirst({ status: 'TIMEOUT', duration_ms: 9 });

  const calls = await auditOf(home);
  expect(listAuditFiles(home).length).toBeGreaterThan(1);
  expect(calls).toHaveLength(3001);
  expect(calls[0]).toMatchObject({ request_id: 'first', status: 'TIMEOUT', duration_ms: 9 });
  expect(
    calls
      .slice(1)
      .every((call) => call.status === 'OK' && call.arguments.text === 'é'.repeat(1000)),
  ).toBe(true);
});

test('merges the files of several processes by time, past a torn line', async () => {
  const home = scratchHome();
  fileOf(home, 0, `${line('a', 1000)}${line('c', 3000)}{"v":1,"event":"sta`);
  fileOf(home, 1, line('b', 2000) + line('d', 4000));
  expect(idsIn(await auditOf(home))).toBe('a,b,c,d');
});

test('a start with no end is running while its process lives, and unknown after', async () => {
  const home = scratchHome();
  fileOf(home, 0, line('dead', Date.now() - 10));
  await writerOn(home).start(startOf('alive'), LIMITS);
  expect(await auditOf(home)).toMatchObject([
    { status: 'UNKNOWN', summary: expect.stringContaining('outcome unknown') },
    { status: 'RUNNING' },
  ]);
});

test('records from a newer version are refused, not misread', async () => {
  const home = scratchHome();
  fileOf(home, 0, '{"v":2,"request_id":"x"}\n');
  await expect(auditOf(home)).rejects.toThrow(/newer version. Restart/);
});

// On Windows, Node 20 cannot remove a folder while a file in it is open.
test.skipIf(process.platform === 'win32')(
  'goes on in a new file when its file has been deleted',
  async () => {
    const home = scratchHome();
    let time = Date.now();
    const writer = writerOn(home, () => time);
    await record(writer, startOf('before'));
    rmSync(home.audit, { recursive: true });
    time += 200;
    await record(writer, startOf('after'));
    expect(idsIn(await auditOf(home))).toBe('after');
  },
);

test.skipIf(process.platform === 'win32')('only the owner can read it', async () => {
  const home = scratchHome();
  await record(writerOn(home), startOf('a'));
  expect(
    [home.audit, listAuditFiles(home)[0].path].map((path) => statSync(path).mode & 0o077),
  ).toEqual([0, 0]);
});

test('is bounded by age and by size, oldest first', () => {
  const home = scratchHome();
  const aged = (sequence, megabytes, days) => {
    const path = fileOf(home, sequence, Buffer.alloc(megabytes * 2 ** 20));
    const time = Date.now() / 1000 - days * 86_400;
    utimesSync(path, time, time);
    return path;
  };
  const paths = [aged(0, 7, 1), aged(1, 7, 2), aged(2, 7, 3), aged(3, 0, 31)];
  const left = () => listAuditFiles(home).map(({ path }) => path);
  pruneAudit(home, { ...LIMITS, maxMegabytes: 100 }, Date.now());
  expect(left()).toEqual(paths.slice(0, 3));
  pruneAudit(home, LIMITS, Date.now());
  expect(left()).toEqual(paths.slice(0, 2));
});

test('a tail follows new calls and their ends, and keeps only the latest', async () => {
  const home = scratchHome();
  const writer = writerOn(home);
  const tail = tailAudit(home, 2);
  expect(await tail.refresh()).toBe(false);

  const end = await writer.start(startOf('a'), LIMITS);
  expect(await tail.refresh()).toBe(true);
  expect(tail.calls).toMatchObject([{ status: 'RUNNING' }]);
  await end(OK);
  await tail.refresh();
  expect(tail.calls).toMatchObject([{ status: 'OK' }]);
  expect(await tail.refresh()).toBe(false);

  const whole = line('c', Date.now() + 20);
  const path = fileOf(home, 0, line('b', Date.now() + 10) + whole.slice(0, 20));
  await tail.refresh();
  appendFileSync(path, whole.slice(20));
  await tail.refresh();
  expect(idsIn(tail.calls)).toBe('c,b');
});
