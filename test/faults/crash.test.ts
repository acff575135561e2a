import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { splitLines } from '../../src/contract/line-splitter.ts';
import { listCacheFiles, readLabel } from '../../src/store/cache/files.ts';
import { connect, runCli, SERVER } from '../support/client.ts';
import { scratchDirectory, scratchHome } from '../support/home.ts';
import { fixture } from '../support/hosting.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { fc } from '../support/property.ts';
import { rpc } from '../support/service.ts';
import { scratchSqlite } from '../support/sql.ts';

const CLIENTS = 8;
const KILLS = 100;
const IN_FLIGHT = 4;
const QUOTA = 100;
const INSERT = 'INSERT INTO marks VALUES (?)';
const LONG = 'A line of a long result.\n'.repeat(4000);

/** A server is killed `ms` after its client has had this many replies. With none, it is starting. */
const LIVES = fc.sample(
  fc.noBias(fc.record({ replies: fc.nat(40), ms: fc.nat(30), first: fc.nat(100) })),
  KILLS,
);

/** Every process that the test starts, however deep, has the scratch home as its HOME. */
function processesOf(home) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const isOurs = readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${home.root}\0`);
      return isOurs ? readFileSync(`/proc/${pid}/cmdline`, 'utf8') : [];
    } catch {
      return [];
    }
  });
}

/** An origin that closes idle connections would now and then do so under a POST. */
const patient = () => ({ server: createServer({ keepAliveTimeout: 0 }) });

async function setUp() {
  const origin = await startOrigin(({ url }, response) => {
    const headers = url.startsWith('/cached') ? { 'cache-control': 'max-age=3600' } : {};
    response.writeHead(200, headers).end(url.startsWith('/long') ? LONG : url);
  }, patient());
  const rationed = await startOrigin(reply('ok'), patient());
  const database = scratchSqlite('PRAGMA journal_mode = WAL; CREATE TABLE marks (mark TEXT)');
  const marks = join(scratchDirectory(), 'marks');
  const home = scratchHome({
    network: {
      allow: [origin.host, rationed.host],
      hostRateLimits: { [rationed.host]: `${QUOTA}/h` },
    },
    rateLimits: { http_request: '10000/s', 'tools/list': 'off' },
    // Small enough to be pruned while the kills go on.
    cache: { diskMegabytes: 1 },
    timeout: 300,
    databases: { app: { url: database.url, allowWrites: true } },
    commands: {
      mark: {
        program: '/bin/sh',
        args: ['-c', 'echo "$1" >> "$0"; sleep 0.05', marks, '{{mark}}'],
        input: { mark: { type: 'string' } },
      },
    },
    servers: { fx: { ...fixture().entry, rateLimit: 'off' } },
  });

  const http = (url, more = {}) => ['http_request', { url, ...more }];
  const kinds = [
    (mark) => http(`${origin.url}/get/${mark}`),
    (mark) => ['fx_echo', { text: mark }],
    (mark) => http(`${origin.url}/post/${mark}`, { method: 'POST', body: mark }),
    (mark) => http(`${origin.url}/cached/${mark}`),
    (mark) => ['run_command', { command: 'mark', arguments: { mark } }],
    (mark) => http(`${origin.url}/long/${mark}`),
    (mark) => http(`${rationed.url}/${mark}`),
    (mark) => ['sql_query', { database: 'app', sql: INSERT, params: [mark], write: true }],
    () => http(`${origin.url}/cached/shared`),
  ];
  /** What shows outside Toolgate that a call was made. */
  const effects = () => ({
    requests: [...origin.requests, ...rationed.requests].map(({ url }) => url).join(),
    commands: readFileSync(marks, 'utf8'),
    rows: JSON.stringify(database.app.prepare('SELECT mark FROM marks').all()),
  });
  return { home, origin, rationed, kinds, effects };
}

const marksIn = (text): string[] => text.match(/mark-\d+-\d+/g) ?? [];

/** A kill can cut the last line short, so only whole ones are passed on. */
function onJson(stream, take) {
  const lines = splitLines(Infinity, { line: (text) => take(JSON.parse(text)), overflow() {} });
  stream.on('data', (chunk) => lines.write(chunk));
}

/** Keeps a new server busy until it is killed. Returns the replies to its calls. */
async function liveAndDie(home, kinds, life) {
  const { replies, ms, first } = LIVES[life];
  const env = { HOME: home.root, PATH: process.env.PATH };
  const child = spawn(process.execPath, [SERVER, '--home', home.root], { env });
  const kill = () => void child.kill('SIGKILL');
  onTestFinished(kill);
  child.stdin.on('error', () => {});
  const send = (...request) => child.stdin.write(`${JSON.stringify(rpc(...request))}\n`);
  const [heard, logged] = [[], []];
  let sent = 0;

  onJson(child.stderr, (line) => logged.push(line));
  onJson(child.stdout, (message) => {
    if (message.method) return;
    if (heard.push(message) === replies) setTimeout(kill, ms);
    for (; sent < heard.length - 1 + IN_FLIGHT; sent++) {
      const mark = `mark-${life}-${sent}`;
      const [name, input] = kinds[(first + sent) % kinds.length](mark);
      send('tools/call', { name, arguments: input }, mark);
    }
  });
  const clientInfo = { name: `life-${life}`, version: '1' };
  send('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  if (replies === 0) setTimeout(kill, ms);

  expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
  expect(logged.filter(({ level }) => level === 'error')).toEqual([]);
  return heard.slice(1);
}

test.runIf(process.platform === 'linux')(
  'a hundred kills among eight busy clients lose no record, pass no limit and leave no process',
  { timeout: 600_000 },
  async () => {
    const { home, origin, rationed, kinds, effects } = await setUp();
    const answered = [];
    let lives = 0;
    await Promise.all(
      Array.from({ length: CLIENTS }, async () => {
        while (lives < KILLS) answered.push(...(await liveAndDie(home, kinds, lives++)));
      }),
    );
    await expect.poll(() => processesOf(home), { timeout: 45_000 }).toEqual([]);

    const failures = answered
      .filter(({ result }) => !result || result.isError)
      .map(({ result, error }) => result?.content[0].text ?? error.message);
    // On a loaded machine, one writer can hold the database for longer than another waits.
    expect(failures.find((text) => !/^RATE_LIMITED|database is locked/.test(text))).toBeUndefined();
    expect(rationed.requests.length).toBeLessThanOrEqual(QUOTA);
    // A ticket is lost if its process is killed before the request goes out.
    expect(rationed.requests.length).toBeGreaterThan(QUOTA / 3);

    const audit = await runCli(home, 'audit', '--json');
    expect(audit).toMatchObject({ code: 0, stderr: '' });
    const calls = audit.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const statusOf = new Map(
      calls.map((call) => [marksIn(JSON.stringify(call.arguments))[0], call.status]),
    );
    for (const marks of Object.values(effects()).map(marksIn)) {
      expect(marks.length).toBeGreaterThan(0);
      expect(new Set(marks).size).toBe(marks.length);
      expect(marks.filter((mark) => !statusOf.has(mark))).toEqual([]);
    }
    const shared = (url) => url?.endsWith('/shared');
    expect(calls.filter((call) => shared(call.arguments.url)).length).toBeGreaterThan(
      origin.requests.filter(({ url }) => shared(url)).length,
    );
    expect(answered.filter(({ id }) => statusOf.get(id) === 'UNKNOWN')).toEqual([]);
    expect(calls.filter(({ status }) => status === 'UNKNOWN').length).toBeGreaterThan(0);

    // A killed writer leaves a file beside the entry, never a part of the entry itself.
    const entries = listCacheFiles(home).filter(({ path }) => /[\da-f]{64}$/.test(path));
    expect(entries.length).toBeGreaterThan(0);
    for (const { path } of entries) expect(await readLabel(path)).toMatchObject({ status: 200 });

    expect(await runCli(home, 'doctor')).toMatchObject({ code: 0 });
    const { client, call } = await connect(home);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('fx_echo');
    expect(await call('fx_echo', { text: 'back' })).toEqual({ text: 'back' });
    await expect(call('http_request', { url: rationed.url })).rejects.toThrow('RATE_LIMITED');
    const again = () => call('http_request', { url: `${origin.url}/cached/shared` });
    await again();
    expect(await again()).toMatchObject({ cache: 'hit', body: '/cached/shared' });
    const handles = answered.flatMap(({ result }) => result.structuredContent?.handle ?? []);
    expect(handles.length).toBeGreaterThan(0);
    for (const handle of handles) {
      const { body } = await call('read_result', { handle, offset: LONG.length - 25 });
      expect(body).toBe(LONG.slice(-25));
    }
    for (const notes of [home.live, home.serverStates]) expect(readdirSync(notes)).toHaveLength(1);
  },
);
