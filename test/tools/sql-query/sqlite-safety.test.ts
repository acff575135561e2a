import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { auditOf, configure } from '../../support/home.ts';
import {
  COUNTING,
  ENDLESS,
  isLocked,
  scratchSqlite,
  serveSqlite as start,
  USERS,
} from '../../support/sql.ts';

describe('read-only', () => {
  test.each(['DELETE', 'WAL'])('no statement changes a file (journal mode %s)', async (mode) => {
    const { query, directory, path, home } = await start({
      script: `PRAGMA journal_mode = ${mode}; ${USERS}`,
    });
    const other = scratchSqlite();
    const state = () => [readdirSync(directory), readFileSync(path)];
    const before = state();
    for (const sql of [
      'DELETE FROM users',
      '/* SELECT */ DROP TABLE users',
      `WITH x AS (SELECT 1) UPDATE users SET name = 'x' RETURNING id`,
      'CREATE TEMP TABLE t (a)',
      'PRAGMA user_version = 7',
      'PRAGMA query_only = OFF',
      'PRAGMA main.Journal_Mode(TRUNCATE)',
      'PRAGMA wal_checkpoint',
      'PRAGMA soft_heap_limit = 1',
      'VACUUM',
      `VACUUM INTO '${directory}/copy.db'`,
      `ATTACH '${other.path}' AS other`,
      `ATTACH 'file:${directory}/' || 'new.db?mode=rwc' AS other`,
    ]) {
      await expect(query(sql), sql).rejects.toThrow(/^DENIED/);
    }
    for (const sql of ['SELECT 1; DELETE FROM users', `SELECT ';'; /**/ PRAGMA query_only = 0`]) {
      await expect(query(sql)).rejects.toThrow(/^INVALID_ARGUMENTS: .*more than one statement/);
    }
    await expect(query(`SELECT load_extension('${path}')`)).rejects.toThrow('not authorized');
    await expect(query('DELETE FROM users', { write: true })).rejects.toThrow(
      'databases.app.allowWrites',
    );
    expect(state()).toEqual(before);
    expect((await auditOf(home))[0]).toMatchObject({
      status: 'DENIED',
      rule: 'databases.app.allowWrites',
    });
  });

  test('a transaction that a call opens ends with it', async () => {
    const { query, app } = await start({ setting: { allowWrites: true } });
    await query('/* past the check for slips */ BEGIN EXCLUSIVE', { write: true });
    expect(isLocked(app)).toBe(false);
  });
});

describe('writing', () => {
  test('a transaction over several calls is refused at its start', async () => {
    const { query } = await start({ setting: { allowWrites: true } });
    for (const sql of ['begin;', '-- try it\nBEGIN TRANSACTION', 'SAVEPOINT a', 'ROLLBACK']) {
      for (const write of [true, false]) {
        await expect(query(sql, { write }), sql).rejects.toThrow(/^INVALID.*committed at once/);
      }
    }
  });

  test('a list for NOT IN (?) deletes nothing, and the advice works', async () => {
    const { query, rows } = await start({ setting: { allowWrites: true } });
    const ids = (await rows('SELECT id FROM users')).flat();
    const remove = (list) =>
      query(`DELETE FROM users WHERE id NOT IN (${list})`, { params: [ids], write: true });
    await expect(remove('?')).rejects.toThrow(/^INVALID_ARGUMENTS: .*json_each/);
    await expect(remove(' ?1 ')).rejects.toThrow(/^INVALID_ARGUMENTS: .*json_each/);
    expect(await remove('SELECT value FROM json_each(?)')).toMatchObject({ changes: 0 });
    const one = await query('SELECT id FROM users WHERE id IN (?)', { params: [ids[0]] });
    expect(one.rows).toEqual([[ids[0]]]);
  });

  test('a placeholder in the style of another engine is named as the fault', async () => {
    const { query } = await start();
    await expect(query('SELECT $1', { params: [1] })).rejects.toThrow('not as $1 or :name');
  });

  test('needs the setting and the argument, and stops when the setting goes', async () => {
    const { query, rows, home, url, directory } = await start({
      setting: { allowWrites: true, maxRows: 1 },
    });
    const sql = `UPDATE users SET name = ? RETURNING id`;
    await expect(query(sql, { params: ['x'] })).rejects.toThrow('pass write: true');
    expect(await query(sql, { params: ['x'], write: true })).toMatchObject({
      changes: 2,
      rows: [[1]],
    });
    expect(await rows(`SELECT count(*) FROM users WHERE name = 'x'`)).toEqual([[2]]);

    await query('CREATE TRIGGER t AFTER DELETE ON users BEGIN SELECT 1; SELECT 2; END;', {
      write: true,
    });
    await query('VACUUM', { write: true });
    await expect(query(`VACUUM INTO '${directory}/copy.db'`, { write: true })).rejects.toThrow(
      /^DENIED/,
    );
    await expect(query('DELETE FROM users; SELECT 1', { write: true })).rejects.toThrow(
      'none was run',
    );

    configure(home, { databases: { app: { url } } });
    await expect(query('DELETE FROM users', { write: true })).rejects.toThrow(/^DENIED/);
    expect(await rows('SELECT count(*) FROM users')).toEqual([[2]]);
  });

  test('a write that times out is rolled back, and leaves no journal', async () => {
    const { query, rows, directory } = await start({ setting: { allowWrites: true } });
    const endless = `${COUNTING} INSERT INTO users (name) SELECT i FROM n`;
    await expect(query(endless, { write: true, timeout: 1.5 })).rejects.toThrow(/^TIMEOUT/);
    expect(await rows('SELECT count(*) FROM users')).toEqual([[2]]);
    expect(readdirSync(directory)).toEqual(['app.db']);
  });
});

describe('beside an application in WAL mode', () => {
  const script = `PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; ${USERS}`;

  test('sees each commit and nothing uncommitted, and holds no checkpoint up', async () => {
    const { app, rows, query, directory } = await start({ script });
    const count = async () => (await rows('SELECT count(*) FROM users'))[0][0];
    expect(await count()).toBe(2);
    app.exec(`BEGIN IMMEDIATE; INSERT INTO users VALUES (3, 'Kim')`);
    expect(await count()).toBe(2);
    app.exec('COMMIT');
    expect(await count()).toBe(3);

    await expect(query(ENDLESS, { timeout: 1 })).rejects.toThrow(/^TIMEOUT/);
    expect(app.prepare('PRAGMA wal_checkpoint(TRUNCATE)').get().busy).toBe(0);
    expect(app.prepare('PRAGMA integrity_check').get().integrity_check).toBe('ok');
    app.close();
    expect(await count()).toBe(3);

    // The application removes the -wal and -shm files only if nothing else holds the database.
    app.open();
    app.exec('SELECT * FROM users');
    app.close();
    expect(readdirSync(directory)).toEqual(['app.db']);
  });
});
