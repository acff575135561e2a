import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { configure, scratchDirectory } from '../support/home.ts';
import { serveDatabase } from '../support/sql.ts';
import { startMariadb } from './support/databases.ts';

let db;
beforeAll(async () => {
  db = await startMariadb();
});
afterAll(() => db?.stop());

test('values are exact, in any time zone', async () => {
  await db.admin(`CREATE TABLE kinds (
    a bigint unsigned, b bigint, c decimal(30, 2), d float, e double, f datetime(6), g date,
    h time, i blob, j json, k text, l int)`);
  const values = [
    '18446744073709551615',
    -7,
    '12345678901234567890.10',
    1.1,
    0.1 + 0.2,
    '2024-03-10 02:30:00.123456',
    '2024-03-10',
    '-100:00:01',
    { hex: '00ff' },
    '{"n": 9223372036854775807}',
    '𝒜\0é',
    null,
  ];
  const setting = { url: db.url(), allowWrites: true };
  const { query, rows } = await serveDatabase(setting, {}, { env: { TZ: 'Asia/Tokyo' } });
  await query(`INSERT INTO kinds VALUES (${values.map(() => '?').join()})`, {
    params: values,
    write: true,
  });
  expect(await rows('SELECT * FROM kinds')).toEqual([values]);
  expect(await rows('SELECT b FROM kinds WHERE a = ?', ['18446744073709551614'])).toEqual([]);
});

test('no statement gets round read-only, though the account may write', async () => {
  const lift = 'SET SESSION TRANSACTION READ WRITE';
  await db.admin(`
    CREATE TABLE plain (a int) ENGINE = MyISAM; CREATE SEQUENCE counter;
    CREATE PROCEDURE wipe() BEGIN COMMIT; ${lift}; DELETE FROM users; COMMIT; END`);
  const state = async () => [
    await db.admin('SHOW TABLES'),
    await db.admin('CHECKSUM TABLE users, plain, counter'),
    await db.admin('SHOW GRANTS FOR app'),
  ];
  const before = await state();
  const { query } = await serveDatabase({ url: db.url() });
  const file = `${db.directory}/out`;
  for (const [sql, refusal = /^DENIED/] of [
    ['/* SELECT */ DELETE FROM users'],
    ['/*!50000 DELETE FROM users */'],
    ['INSERT INTO plain VALUES (1)'],
    ['SELECT NEXTVAL(counter)'],
    ['DROP TABLE orders'],
    ['TRUNCATE plain'],
    ['CREATE TABLE made (a int)'],
    ['COMMIT'],
    ['CALL wipe()'],
    [`SET PASSWORD = PASSWORD('x')`],
    ['SET STATEMENT tx_read_only = 0 FOR DROP TABLE orders'],
    ['SET STATEMENT tx_read_only = 0 FOR INSERT INTO plain VALUES (1)'],
    [`BEGIN NOT ATOMIC COMMIT; ${lift}; DELETE FROM users; COMMIT; END`],
    [`BEGIN NOT ATOMIC ${lift}; INSERT INTO plain VALUES (1); END`],
    [`BEGIN NOT ATOMIC ${lift}; DROP TABLE orders; END`],
    [`BEGIN NOT ATOMIC ${lift}; TRUNCATE plain; END`],
    [`BEGIN NOT ATOMIC ${lift}; CREATE OR REPLACE TABLE plain (b int); END`],
    [`BEGIN NOT ATOMIC ${lift}; START TRANSACTION READ WRITE; INSERT INTO plain VALUES (1); END`],
    [
      `BEGIN NOT ATOMIC ${lift}; SET autocommit = 0; SET autocommit = 1; INSERT INTO plain VALUES (1); END`,
    ],
    ['SET TRANSACTION READ WRITE', /in progress/],
    ['SELECT 1; DELETE FROM users', /syntax/],
    [`SELECT 1 INTO OUTFILE '${file}'`, /Access denied/],
  ] as [string, RegExp?][]) {
    await expect.soft(query(sql), sql).rejects.toThrow(refusal);
  }
  await query(lift);
  await expect(query('DELETE FROM users')).rejects.toThrow(/^DENIED/);
  expect(await state()).toEqual(before);
  expect(existsSync(file)).toBe(false);
});

test('not even a write can load a file of this machine', async () => {
  const file = join(scratchDirectory(), 'rows');
  writeFileSync(file, '9\tKim\n');
  const { query } = await serveDatabase({ url: db.url(), allowWrites: true });
  const load = `LOAD DATA LOCAL INFILE '${file}' INTO TABLE users`;
  for (const sql of [load, `EXECUTE IMMEDIATE "${load}"`]) {
    await expect(query(sql, { write: true })).rejects.toThrow(/^FAILED/);
  }
  expect(await db.admin('SELECT id FROM users WHERE id = 9')).toEqual([]);
});

test('a call leaves nothing in the session', async () => {
  await db.admin(`CREATE ROLE harmless; GRANT harmless TO app`);
  const { query, rows } = await serveDatabase({ url: db.url(), allowWrites: true });
  const state = `SELECT CONNECTION_ID(), DATABASE(), CURRENT_ROLE(), @a, @@time_zone, IS_USED_LOCK('l')`;
  const before = await rows(state);
  for (const sql of [
    `SELECT GET_LOCK('l', 0), @a := 1`,
    `SET time_zone = '+09:00'`,
    'SET ROLE harmless',
    'USE information_schema',
  ]) {
    await query(sql, { write: true });
  }
  expect(await rows(state)).toEqual(before);
});

test('SHOW, EXPLAIN and a procedure with several results give rows', async () => {
  await db.admin('CREATE PROCEDURE two() BEGIN SELECT 1 AS a; SELECT 2, 3; END');
  const { query, rows } = await serveDatabase({ url: db.url() });
  expect(await rows('SHOW TABLES')).toContainEqual(['users']);
  expect((await rows('SHOW CREATE TABLE users'))[0][1]).toContain('PRIMARY KEY');
  expect((await query('EXPLAIN SELECT * FROM users')).columns).toContain('select_type');
  expect(await query('CALL two()')).toMatchObject({
    columns: ['a'],
    rows: [[1]],
    note: expect.stringContaining('first'),
  });
});

test.each([
  ['ALL PRIVILEGES', 'GRANT ALL ON *.* TO u0'],
  ['SUPER', 'GRANT PROCESS, SUPER ON *.* TO u1'],
  ['FILE', 'CREATE ROLE a, `b c`; GRANT FILE ON *.* TO a; GRANT a TO `b c`; GRANT `b c` TO u2'],
])('an account that gains %s is refused until the user opts in', async (power, grant) => {
  const [user] = /\bu\d/.exec(grant);
  await db.admin(`CREATE USER ${user} IDENTIFIED BY 'x'; GRANT SELECT ON shop.* TO ${user}`);
  const url = db.url(`${user}:x`);
  const { rows, home } = await serveDatabase({ url });
  expect(await rows('SELECT 1')).toEqual([[1]]);
  await db.admin(grant);
  await expect(rows('SELECT 1')).rejects.toThrow(
    new RegExp(`^DENIED: .* has ${power}.*allowPrivileged`),
  );
  configure(home, { databases: { app: { url, allowPrivileged: true } } });
  expect(await rows('SELECT 1')).toEqual([[1]]);
});
