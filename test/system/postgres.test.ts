import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { configure } from '../support/home.ts';
import { serveDatabase } from '../support/sql.ts';
import { startPostgres } from './support/databases.ts';

let db;
beforeAll(async () => {
  db = await startPostgres();
});
afterAll(() => db?.stop());

test('values are exact, in any time zone', async () => {
  const { rows } = await serveDatabase({ url: db.url() }, {}, { env: { TZ: 'Asia/Tokyo' } });
  const values = {
    '9223372036854775807::int8': '9223372036854775807',
    '7::int8': 7,
    '12345678901234567890.10': '12345678901234567890.10',
    '0.1::float8 + 0.2': 0.1 + 0.2,
    [`'NaN'::float8`]: 'NaN',
    [`'2024-03-10 02:30:00.123456'::timestamp`]: '2024-03-10 02:30:00.123456',
    [`'2024-03-10'::date`]: '2024-03-10',
    [`'\\x00ff'::bytea`]: { hex: '00ff' },
    [`'{"n": 9223372036854775807}'::jsonb`]: '{"n": 9223372036854775807}',
    'ARRAY[1, NULL]': '{1,NULL}',
    false: false,
    null: null,
  };
  expect(await rows(`SELECT ${Object.keys(values).join()}`)).toEqual([Object.values(values)]);
  const params = ['9223372036854775807', { hex: '00ff' }, [1, 2], { a: 'é' }];
  expect(await rows(`SELECT $1::int8, $2::bytea, 2 = ANY($3), $4::jsonb ->> 'a'`, params)).toEqual([
    [params[0], params[1], true, 'é'],
  ]);
});

test('no statement gets round read-only, though the role may write', async () => {
  await db.admin(`
    CREATE SEQUENCE counter; GRANT ALL ON counter TO app;
    CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM users'`);
  const { query } = await serveDatabase({ url: db.url() });
  const file = `${db.directory}/out`;
  for (const [sql, refusal] of [
    ['/* SELECT */ DELETE FROM users', /^DENIED/],
    ['WITH gone AS (DELETE FROM users RETURNING id) SELECT * FROM gone', /^DENIED/],
    ['EXPLAIN ANALYZE DELETE FROM users', /^DENIED/],
    ['SELECT wipe()', /^DENIED/],
    [`SELECT nextval('counter')`, /^DENIED/],
    ['SELECT * INTO made FROM users', /^DENIED/],
    ['DROP TABLE orders', /^DENIED/],
    [`ALTER ROLE app PASSWORD 'x'`, /^DENIED/],
    ['COPY users FROM STDIN', /^DENIED/],
    [`SELECT lo_from_bytea(0, 'x')`, /^DENIED/],
    ['COMMIT; DELETE FROM users', /multiple commands/],
    [`PREPARE TRANSACTION 'left'`, /cannot PREPARE/],
    ['SET TRANSACTION READ WRITE', /before any query/],
    ['DO $$ BEGIN COMMIT; DELETE FROM users; END $$', /invalid transaction termination/],
    [
      'DO $$ BEGIN RESET transaction_read_only; DELETE FROM users; END $$',
      /rolled back|cannot be reset/,
    ],
    [`COPY users TO '${file}'`, /pg_write_server_files/],
    [`COPY users TO PROGRAM 'cat > ${file}'`, /pg_execute_server_program/],
  ] as const) {
    await expect(query(sql), sql).rejects.toThrow(refusal);
  }
  for (const sql of ['COMMIT', 'SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE']) {
    await query(sql);
    await expect(query('DELETE FROM users')).rejects.toThrow(/^DENIED/);
  }
  const left =
    'SELECT (SELECT count(*) FROM users), (SELECT count(*) FROM pg_largeobject_metadata)';
  expect(await db.admin(left)).toEqual([['2', '0']]);
  expect(existsSync(file)).toBe(false);
});

test('a call leaves nothing in the session', async () => {
  const { query, rows } = await serveDatabase({ url: db.url(), allowWrites: true });
  const state = `SELECT pg_backend_pid(), current_setting('search_path'), to_regclass('pg_temp.t'),
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')`;
  const before = await rows(state);
  await query('SELECT pg_advisory_lock(1)');
  await query('SET search_path = nowhere', { write: true });
  await query('CREATE TEMP TABLE t (a int)', { write: true });
  expect(await rows(state)).toEqual(before);
});

test('COPY to or from the client ends with a word on why', async () => {
  const { query } = await serveDatabase({ url: db.url(), allowWrites: true });
  expect((await query('COPY users TO STDOUT')).note).toContain('Use SELECT');
  await expect(query('COPY users FROM STDIN', { write: true })).rejects.toThrow(/^FAILED: .*COPY/);
});

test('a write counts every change, past the row cap and past one batch', async () => {
  const { query } = await serveDatabase({ url: db.url(), allowWrites: true, maxRows: 5 });
  const sql = 'INSERT INTO orders SELECT generate_series(1, 2500) RETURNING id';
  expect(await query(sql, { write: true })).toMatchObject({ row_count: 5, changes: 2500 });
  expect(await db.admin('SELECT count(*) FROM orders')).toEqual([['2500']]);
});

test('an error that quotes a long value is cut', async () => {
  const { query } = await serveDatabase({ url: db.url() });
  await expect(query(`SELECT repeat('x', 1000000)::int`)).rejects.toThrow(/^FAILED: .{1,2100}…$/);
});

test('the url can choose a schema', async () => {
  for (const option of ['schema=other', 'options=-c%20search_path%3Dother']) {
    const { rows } = await serveDatabase({ url: `${db.url()}?${option}` });
    expect(await rows('SHOW search_path')).toEqual([['other']]);
  }
});

test.each([
  ['SUPERUSER', 'ALTER ROLE r0 SUPERUSER'],
  ['SUPERUSER', 'ALTER ROLE r1 NOINHERIT; GRANT admin TO r1'],
  ['pg_execute_server_program', 'CREATE ROLE middle IN ROLE pg_execute_server_program ROLE r2'],
  ['EXECUTE on pg_read_file', 'GRANT EXECUTE ON FUNCTION pg_read_file(text) TO r3'],
])('a role that gains %s is refused until the user opts in (%s)', async (power, grant) => {
  const [role] = /\br\d/.exec(grant);
  await db.admin(`CREATE ROLE ${role} LOGIN PASSWORD 'x'`);
  const url = db.url(`${role}:x`);
  const { rows, home } = await serveDatabase({ url });
  expect(await rows('SELECT 1')).toEqual([[1]]);
  await db.admin(grant);
  await expect(rows('SELECT 1')).rejects.toThrow(
    new RegExp(`^DENIED: .* has ${power}.*allowPrivileged`),
  );
  configure(home, { databases: { app: { url, allowPrivileged: true } } });
  expect(await rows('SELECT 1')).toEqual([[1]]);
  configure(home, { databases: { app: { url } } });
  await expect(rows('SELECT 1')).rejects.toThrow(/^DENIED/);
});
