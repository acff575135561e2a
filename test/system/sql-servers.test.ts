import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createAuthority } from '../support/authority.ts';
import { runCli } from '../support/client.ts';
import { configure, everythingIn } from '../support/home.ts';
import { closedPort } from '../support/origin.ts';
import { storeInFile } from '../support/secrets.ts';
import { serveDatabase } from '../support/sql.ts';
import { PASSWORD, startMariadb, startPostgres, TRACES } from './support/databases.ts';

const WAIT = { timeout: 10_000 };

describe.each([
  {
    engine: 'PostgreSQL',
    start: startPostgres,
    slot: '$1',
    session: 'SELECT pg_backend_pid()',
    sleep: 'SELECT pg_sleep(100)',
    many: (value) =>
      `SELECT ${value} FROM (SELECT generate_series(1, 1e12::bigint) AS seq) AS many`,
    cipher: 'SELECT cipher FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
  },
  {
    engine: 'MariaDB',
    start: startMariadb,
    slot: '?',
    session: 'SELECT CONNECTION_ID()',
    // SLEEP would notice by itself that its client has left.
    sleep: `SELECT BENCHMARK(1e12, MD5('sleep'))`,
    many: (value) => `SELECT ${value} FROM seq_1_to_1000000000000 AS many`,
    cipher: `SELECT variable_value FROM information_schema.session_status WHERE variable_name = 'SSL_CIPHER'`,
  },
])('$engine', ({ start, slot, session, sleep, many, cipher }) => {
  let db;
  beforeAll(async () => {
    db = await start();
  });
  afterAll(() => db?.stop());
  const serve = (setting = {}, config = {}, options = {}) =>
    serveDatabase({ url: db.url(), ...setting }, config, options);
  const isRunning = async (text) => (await db.sessions(text)).length > 0;

  test('binds values, lists the schema, and passes errors on', async () => {
    const { query, rows } = await serve();
    const sql = `SELECT id, name, name AS id FROM users WHERE name = ${slot}`;
    expect(await query(sql, { params: ['Lin'] })).toMatchObject({
      columns: ['id', 'name', 'id'],
      rows: [[2, 'Lin', 'Lin']],
    });
    expect(await query(sql, { params: ["\\' OR 1 = 1 -- "] })).toMatchObject({
      columns: ['id', 'name', 'id'],
      rows: [],
    });
    expect(await rows(`SELECT id FROM users ORDER BY id LIMIT ${slot};`, [1])).toEqual([[1]]);
    expect((await query(undefined)).rows).toEqual([
      ['orders', 'table', expect.stringContaining('REFERENCES users(id)')],
      ['users', 'table', expect.stringMatching(/^id int.*name .*\(40\) NOT NULL/)],
    ]);
    await expect(query(sql)).rejects.toThrow(/supplies 0 parameters|1 placeholder/);
    await expect(query('SELECT nmae FROM users')).rejects.toThrow(/^FAILED: app said: .*nmae/);
    await query('-- nothing').catch(() => {});
    expect(await rows('SELECT 1')).toEqual([[1]]);
  });

  test('takes a password raw, encoded or from a secret, and never shows it', async () => {
    const env = {
      PGPASSWORD: PASSWORD,
      PGSSLMODE: 'verify-full',
    };
    const { home, rows, log, client } = await serve({}, {}, { env });
    const said = [];
    async function attempt(app) {
      configure(home, { databases: { app }, secrets: { db: {} } });
      said.push(
        await rows('SELECT 1').then(String, String),
        JSON.stringify(await client.listTools()),
      );
      return said.at(-2);
    }
    expect(await attempt({ url: db.url() })).toBe('1');
    expect(await attempt({ url: db.url(`app:${encodeURIComponent(PASSWORD)}`) })).toBe('1');
    expect(await attempt({ url: db.socketUrl })).toBe('1');
    expect(await attempt({ url: db.url(`app:${PASSWORD}x`) })).toMatch(
      /CONFIG: .*refused the login/,
    );
    expect(await attempt({ url: db.url('app') })).toMatch(/CONFIG: .*refused the login/);
    expect(await attempt({ url: db.url().replace(db.port, await closedPort()) })).toMatch(
      /NETWORK: .*ECONNREFUSED/,
    );
    expect(await attempt({ url: `${db.url()}?sslmode=require` })).toMatch(
      /NETWORK: .*not support (SSL|secure)/,
    );
    expect(await attempt({ url: `${db.url()}?sslmod=require` })).toMatch(/CONFIG: .*not known/);
    const doctor = JSON.stringify(await runCli(home, 'doctor'));
    expect([...said, log(), doctor, everythingIn(home)].join()).not.toMatch(TRACES);

    await storeInFile(home, 'db', PASSWORD);
    expect(await attempt({ url: db.url('app'), secret: 'db' })).toBe('1');
    await storeInFile(home, 'db', 'no longer right');
    expect(await attempt({ url: db.url('app'), secret: 'db' })).toMatch(/refused the login/);
  });

  test('reuses a session, and replaces one that the server has closed', async () => {
    const { rows } = await serve();
    const [[id]] = await rows(session);
    expect(await rows(session)).toEqual([[id]]);
    await db.kill(id);
    await vi.waitUntil(async () => !(await db.sessions()).includes(id), WAIT);
    expect(await rows(session)).not.toEqual([[id]]);
  });

  test('the caps stop the fetching, and the query', async () => {
    const { query } = await serve({ maxRows: 1500 }, { results: { maxMegabytes: 1 } });
    const cutBy = (limit, row_count) => ({
      truncated: true,
      row_count,
      note: expect.stringContaining(limit),
    });
    expect(await query(many('seq'))).toMatchObject(cutBy('maxRows', 1500));
    expect(await query(`${many('seq')} LIMIT 1500`)).toMatchObject({
      row_count: 1500,
      truncated: false,
    });
    expect(await query(`${many('seq')} LIMIT 99999999999`)).toMatchObject(cutBy('maxRows', 1500));
    expect(await query(many(`repeat('x', 100000)`))).toMatchObject(cutBy('maxMegabytes', 10));
    expect(await query(`SELECT repeat('x', 50000000) AS many`)).toMatchObject(
      cutBy('maxMegabytes', 0),
    );
    await expect.poll(() => isRunning('AS many'), WAIT).toBe(false);
  });

  test('a timeout or a cancel ends the query in the database, and other calls go on', async () => {
    const { query, rows } = await serve();
    await expect(query(sleep, { timeout: 1 })).rejects.toThrow(/^TIMEOUT/);
    await expect.poll(() => isRunning('sleep'), WAIT).toBe(false);

    const cancel = new AbortController();
    query(sleep, { timeout: 90 }, { signal: cancel.signal }).catch(() => {});
    await vi.waitUntil(() => isRunning('sleep'), WAIT);
    expect(await rows('SELECT 1')).toEqual([[1]]);
    cancel.abort();
    await expect.poll(() => isRunning('sleep'), WAIT).toBe(false);
  });

  test.each([
    ['leaves', 90, ({ client }) => client.close()],
    ['is killed', 3, ({ pid }) => process.kill(pid, 'SIGKILL')],
  ])('a query ends when its server %s', async (_how, timeout, end) => {
    const server = await serve();
    server.query(sleep, { timeout }).catch(() => {});
    await vi.waitUntil(() => isRunning('sleep'), WAIT);
    await end(server);
    await expect.poll(() => isRunning('sleep'), WAIT).toBe(false);
  });

  test('a connection that breaks under a write is reported, and the write is not repeated', async () => {
    const { query } = await serve({ allowWrites: true });
    const outcome = query(sleep, { write: true }).catch(String);
    await vi.waitUntil(() => isRunning('sleep'), WAIT);
    await db.kill((await db.sessions('sleep'))[0]);
    expect(await outcome).toMatch(/NETWORK: .*was lost.*check before you repeat/);
  });

  test('writes with the setting and the argument, to the last row', async () => {
    const { query, home } = await serve({ allowWrites: true, maxRows: 1 });
    onTestFinished(() => db.admin('DELETE FROM orders'));
    const sql = `INSERT INTO orders SELECT id + ${slot}, id FROM users RETURNING id`;
    await expect(query(sql, { params: [0] })).rejects.toThrow(/^DENIED: .*pass write: true/);
    expect(await query(sql, { params: [0], write: true })).toMatchObject({
      row_count: 1,
      truncated: true,
    });
    await expect(query(sql, { params: [1], write: true })).rejects.toThrow(/^FAILED: .*duplicate/i);
    expect(await query('UPDATE orders SET user_id = NULL', { write: true })).toMatchObject({
      changes: 2,
    });
    configure(home, { databases: { app: { url: db.url() } } });
    await expect(query('DELETE FROM orders')).rejects.toThrow(/^DENIED: .*allowWrites/);
    expect(await db.admin('SELECT id FROM orders ORDER BY id')).toEqual([[1], [2]]);
  });

  test('TLS does what each mode says', async () => {
    const [ca, stranger] = [await createAuthority(), await createAuthority('Other CA')];
    const secure = await start({ ...(await ca.issue(['localhost'])), ca: ca.cert });
    onTestFinished(secure.stop);
    const { home, rows } = await serve();
    function attempt(options, host = '127.0.0.1') {
      configure(home, {
        databases: { app: { url: `${secure.url().replace('127.0.0.1', host)}?${options}` } },
      });
      return rows(cipher).then(String, String);
    }
    const trusted = `sslrootcert=${ca.certFile}`;
    expect(await attempt('sslmode=disable')).toBe('');
    for (const options of ['', 'ssl-mode=REQUIRED', `sslmode=verify-ca&${trusted}`]) {
      expect(await attempt(options)).toMatch(/^TLS_/);
    }
    expect(await attempt(`sslmode=verify-full&${trusted}`, 'localhost')).toMatch(/^TLS_/);
    expect(await attempt(`sslmode=verify-full&${trusted}`)).toMatch(
      /NETWORK: .*IP: 127.0.0.1 is not in/,
    );
    expect(await attempt('ssl=true', 'localhost')).toMatch(/NETWORK: .*certificate/);
    expect(await attempt(`sslmode=require&ssl-ca=${stranger.certFile}`)).toMatch(
      /NETWORK: .*certificate/,
    );
    expect(await attempt(`${trusted}.missing`)).toMatch(/CONFIG: .*ENOENT/);

    await secure.demandCertificate();
    const { certFile, keyFile } = await ca.issue(['app']);
    await vi.waitFor(
      async () => expect(await attempt('sslmode=require')).toMatch(/refused the login/),
      WAIT,
    );
    expect(await attempt(`sslmode=require&sslcert=${certFile}&sslkey=${keyFile}`)).toMatch(/^TLS_/);
  });
});
