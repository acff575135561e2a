import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { spawnServer } from '../../support/client.ts';
import { startEngine } from '../../support/engine.ts';
import { auditOf, configure, scratchHome } from '../../support/home.ts';
import { bytesOf } from '../../support/results.ts';
import {
  COUNTING,
  ENDLESS,
  isLocked,
  scratchSqlite,
  serveSqlite as start,
  USERS,
} from '../../support/sql.ts';

describe('the listing', () => {
  test('is absent until there is a database, and then describes each', async () => {
    const { engine, home, call } = startEngine();
    const listed = async () => (await engine.list()).find(({ name }) => name === 'sql_query');
    expect(await listed()).toBeUndefined();
    await expect(call('sql_query', { database: 'app' })).rejects.toThrow(/^CONFIG: There are no/);

    const shop = { url: 'postgres://ann:hunter2@db.test/shop', description: 'Orders' };
    configure(home, { databases: { app: { url: 'sqlite:/app.db' }, shop } });
    const tool = await listed();
    expect(tool.description).toContain(
      '- app (SQLite; placeholders ?; read-only; up to 1000 rows)',
    );
    expect(tool.description).toMatch(/- shop \(PostgreSQL; placeholders \$1, \$2;.*\): Orders/);
    expect(JSON.stringify(tool)).not.toMatch(/hunter2|db\.test/);
    expect(tool.annotations.readOnlyHint).toBe(true);
    expect(tool.inputSchema.properties.write).toBeUndefined();
    await expect(call('sql_query', { database: 'apq' })).rejects.toThrow('Did you mean "app"?');

    configure(home, { databases: { shop: { ...shop, allowWrites: true } } });
    expect((await listed()).annotations.readOnlyHint).toBe(false);
    expect((await listed()).inputSchema.properties.write).toBeDefined();
  });
});

describe('reading', () => {
  test('works from source, and is audited', async () => {
    const { call, home } = startEngine({ databases: { app: { url: scratchSqlite().url } } });
    const input = { database: 'app', sql: 'SELECT * FROM users WHERE id = ?', params: [2] };
    expect(await call('sql_query', input)).toEqual({
      columns: ['id', 'name'],
      rows: [[2, 'Lin']],
      row_count: 1,
      truncated: false,
    });
    expect(await auditOf(home)).toMatchObject([{ arguments: input, summary: 'app · 1 row' }]);
  });

  test('gives exact values, and keeps columns of one name apart', async () => {
    const { query } = await start();
    const result = await query(
      `SELECT 9223372036854775807 AS a, -9007199254740991 AS a, 0.1 + 0.2, x'00ff', NULL, 1e999, '𝒜' || char(0) || 'é'`,
    );
    expect(result.columns.slice(0, 2)).toEqual(['a', 'a']);
    expect(result.rows).toEqual([
      [
        '9223372036854775807',
        -9007199254740991,
        0.1 + 0.2,
        { hex: '00ff' },
        null,
        'Infinity',
        '𝒜\0é',
      ],
    ]);
    expect(await query('SELECT * FROM users WHERE 0')).toMatchObject({
      columns: ['id', 'name'],
      rows: [],
    });
  });

  test('binds values, and never reads them as SQL', async () => {
    const { rows } = await start();
    const params = [
      "'; DROP TABLE users; --",
      2 ** 40,
      1.5,
      true,
      null,
      { hex: 'CAFE' },
      { a: 1 },
      [1],
      1e-20,
    ];
    expect(await rows('SELECT ?, typeof(?), ?, ?, ?, ?, ?, ?, ?', params)).toEqual([
      [params[0], 'integer', 1.5, 1, null, { hex: 'cafe' }, '{"a":1}', '[1]', 1e-20],
    ]);
    expect(await rows('SELECT ?2, ?1, ?2', ['a', 'b'])).toEqual([['b', 'a', 'b']]);
  });

  test('refuses parameters that would not arrive as meant', async () => {
    const { rows } = await start();
    for (const [sql, params, cause] of [
      ['SELECT ?, ?', [1], 'has no value'],
      ['SELECT :id IS NULL', [], 'has no value'],
      ['SELECT ?', [1, 2], 'more values'],
      ['SELECT ?', [2 ** 63], 'as a string'],
      ['SELECT ?', [{ hex: 'abc' }], 'pairs of hex digits'],
      ['SELECT ?', ['a\0b'], 'NUL'],
      ['SELECT 1\0 WHERE 0', [], 'NUL'],
      ['-- nothing', [], 'no statement'],
    ] as const) {
      await expect(rows(sql, params)).rejects.toThrow(new RegExp(`^INVALID_ARGUMENTS: .*${cause}`));
    }
    await expect(rows('SELECT nmae FROM users')).rejects.toThrow(
      'FAILED: app said: no such column: nmae.',
    );
  });

  test('takes semicolons that start no second statement', async () => {
    const { rows } = await start();
    for (const sql of [
      `SELECT ';'`,
      `SELECT ';';`,
      `; SELECT ';' ;; -- a; b`,
      `SELECT ';' -- a; b;`,
    ]) {
      expect(await rows(sql)).toEqual([[';']]);
    }
  });

  test('lists the schema, whatever maxRows is', async () => {
    const script = `${USERS}; CREATE VIEW names AS SELECT name FROM users; CREATE VIRTUAL TABLE z USING fts5(t)`;
    const { query, rows } = await start({ script, setting: { maxRows: 1 } });
    expect((await query(undefined)).rows.slice(0, 2)).toEqual([
      ['names', 'view', 'CREATE VIEW names AS SELECT name FROM users'],
      ['users', 'table', expect.stringContaining('name TEXT NOT NULL')],
    ]);
    expect((await rows('PRAGMA table_info(users)'))[0][1]).toBe('id');
    expect(await rows(`SELECT count(*) FROM pragma_table_info('users')`)).toEqual([[2]]);
    expect(await rows(`SELECT * FROM z WHERE z MATCH 'a'`)).toEqual([]);
  });

  test('names a file that is missing or is no database, and creates none', async () => {
    const { directory, home, query } = await start();
    const path = join(directory, 'other #1.db');
    configure(home, { databases: { app: { url: `sqlite:${path}`, allowWrites: true } } });
    await expect(query('SELECT 1', { write: true })).rejects.toThrow(/^CONFIG: There is no file/);
    expect(existsSync(path)).toBe(false);
    writeFileSync(path, 'plain text, and long enough to be read as a header'.repeat(9));
    await expect(query(undefined)).rejects.toThrow(/^CONFIG: .*not a database/);
  });
});

describe('limits', () => {
  test('the row cap stops an endless query, and a full table is not called cut', async () => {
    const { query } = await start({ setting: { maxRows: 2 } });
    expect(await query(`${COUNTING} SELECT i FROM n`)).toMatchObject({
      rows: [[1], [2]],
      truncated: true,
      note: expect.stringContaining('databases.app.maxRows'),
    });
    expect((await query('SELECT * FROM users')).truncated).toBe(false);
  });

  test('the byte cap stops one too', async () => {
    const { query } = await start({ config: { results: { maxMegabytes: 0.01 } } });
    const note = expect.stringContaining('results.maxMegabytes');
    expect(await query(`${COUNTING} SELECT zeroblob(2000) FROM n`)).toMatchObject({
      row_count: 2,
      note,
    });
    expect(await query('SELECT zeroblob(50000000)')).toMatchObject({
      rows: [],
      truncated: true,
      note,
    });
  });

  test('a long result goes on behind a handle', async () => {
    const { query, call } = await start();
    const first = await query(`${COUNTING} SELECT i, printf('%.40c', 'é') FROM n LIMIT 900`);
    expect(bytesOf(first)).toBeLessThanOrEqual(20_000);
    expect(first).toMatchObject({ row_count: 900, truncated: true });
    const { handle, next_offset: offset } = first;
    expect((await call('read_result', { handle, offset })).body).toMatch(
      new RegExp(`^\\[${first.rows.length + 1},`),
    );
    const { body } = await call('read_result', { handle, select: '$.rows[*][0]' });
    expect(JSON.parse(body)).toEqual(Array.from({ length: 900 }, (_, index) => index + 1));
  });

  test('a timeout or a cancel ends the query and its lock, and other calls go on meanwhile', async () => {
    const { query, rows, app } = await start();
    await expect(query(ENDLESS, { timeout: 1 })).rejects.toThrow(/^TIMEOUT/);
    expect(isLocked(app)).toBe(false);

    const cancel = new AbortController();
    const endless = query(ENDLESS, {}, { signal: cancel.signal }).catch(() => {});
    await vi.waitUntil(() => isLocked(app), { timeout: 10_000 });
    expect(await rows('SELECT count(*) FROM users')).toEqual([[2]]);
    cancel.abort();
    await endless;
    await expect.poll(() => isLocked(app), { timeout: 10_000 }).toBe(false);
  });

  test('more calls than there are sessions all get their own answers', async () => {
    const { rows } = await start();
    const numbers = Array.from({ length: 30 }, (_, index) => index);
    expect((await Promise.all(numbers.map((n) => rows('SELECT ?', [n])))).flat(2)).toEqual(numbers);
  });

  test('a query does not outlive a server that is killed', async () => {
    const { query, app, pid } = await start();
    query(ENDLESS).catch(() => {});
    await vi.waitUntil(() => isLocked(app), { timeout: 10_000 });
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => isLocked(app), { timeout: 10_000 }).toBe(false);
  });

  test('an idle session does not keep the server from exiting', async () => {
    const server = spawnServer(scratchHome({ databases: { app: { url: scratchSqlite().url } } }));
    const clientInfo = { name: 'test', version: '1' };
    const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo };
    server.send({ jsonrpc: '2.0', id: 1, method: 'initialize', params: hello });
    const params = { name: 'sql_query', arguments: { database: 'app' } };
    server.send({ jsonrpc: '2.0', id: 2, method: 'tools/call', params });
    expect((await server.replyTo(2)).result.structuredContent.row_count).toBe(1);
    server.child.stdin.end();
    expect(await server.exited).toEqual([0, null]);
  });
});
