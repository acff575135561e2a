import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { closedPort } from '../support/origin.ts';
import { scratchSqlite, USERS } from '../support/sql.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { startEditor } from './harness/editor.ts';
import { SOON } from './harness/window.ts';

test("the VSIX holds every driver, and they run on the editor's Node", async () => {
  const { url, app } = scratchSqlite(`PRAGMA journal_mode = WAL; ${USERS}`);
  const login = `ann:Wq4z@Kx8#Tn2/@127.0.0.1:${await closedPort()}/app`;
  const editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.databases': {
      app: { url },
      pg: { url: `postgres://${login}` },
      my: { url: `mysql://${login}` },
    },
  });
  onTestFinished(() => editor.close());
  const window = await editor.openWindow();
  const agent = await connectAgent(editor, await copyEntry(window), 'outside-agent');
  onTestFinished(() => agent.close());
  const query = (database) =>
    agent.callTool({
      name: 'sql_query',
      arguments: { database, sql: 'SELECT count(*) FROM users' },
    });

  expect((await query('app')).structuredContent).toMatchObject({ rows: [[2]] });
  app.exec(`INSERT INTO users VALUES (3, 'Kim')`);
  expect((await query('app')).structuredContent).toMatchObject({ rows: [[3]] });
  for (const database of ['pg', 'my']) {
    expect(JSON.stringify(await query(database))).toMatch(/NETWORK: .*ECONNREFUSED/);
  }

  const builds = join(editor.home.root, 'bin/builds');
  const binaries = join(builds, readdirSync(builds)[0], 'chunks/sqlite/prebuilds');
  expect(readdirSync(binaries)).toEqual(
    ['darwin', 'linux', 'win32'].flatMap((system) => [`${system}-arm64`, `${system}-x64`]),
  );

  await window.runCommand('Show Diagnostics');
  await expect.poll(window.activeText, SOON).toMatch(/databases +3 entries/);
  expect(await window.activeText()).not.toMatch(/Wq4z|Kx8|Tn2/);
});
