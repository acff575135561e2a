import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { onTestFinished } from 'vitest';
import { connect } from './client.ts';
import { scratchDirectory, scratchHome } from './home.ts';

export const USERS = `
  CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
  INSERT INTO users VALUES (1, 'Ada'), (2, 'Lin')`;

/** A database file, and a connection that stands for the user's application. It never waits for a lock. */
export function scratchSqlite(script = USERS) {
  const directory = scratchDirectory();
  const path = join(directory, 'app.db');
  const app = new DatabaseSync(path);
  onTestFinished(() => void (app.isOpen && app.close()));
  app.exec(script);
  return { directory, path, url: `sqlite:${path}`, app };
}

export const COUNTING = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
export const ENDLESS = `${COUNTING} SELECT count(*) FROM users CROSS JOIN n`;

/** The built server, with one database named `app`. */
export async function serveDatabase(setting, config = {}, options = {}) {
  const home = scratchHome({ databases: { app: setting }, ...config });
  const server = await connect(home, options);
  const query = (sql, more = {}, request?) =>
    server.call('sql_query', { database: 'app', sql, ...more }, request);
  const rows = async (sql, params?) => (await query(sql, { params })).rows;
  return { ...server, home, query, rows };
}

export async function serveSqlite({ script = USERS, setting = {}, config = {} } = {}) {
  const file = scratchSqlite(script);
  return { ...file, ...(await serveDatabase({ url: file.url, ...setting }, config)) };
}

/** In the default journal mode, a reader counts too. */
export function isLocked(app) {
  try {
    app.exec('BEGIN EXCLUSIVE; ROLLBACK');
    return false;
  } catch {
    return true;
  }
}
