import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Target } from '../../scripts/package/targets.ts';
import { writeVsix } from '../../scripts/package/vsix.ts';
import { scratchDirectory } from '../support/home.ts';
import { scratchSqlite, USERS } from '../support/sql.ts';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { startEditor } from './harness/editor.ts';

test("this platform's own VSIX installs, and its server queries SQLite", async () => {
  const target = `${process.platform}-${process.arch}` as Target;
  const out = scratchDirectory();
  await writeVsix(target, { out, ref: 'HEAD' });
  const settings = { 'toolgate.databases': { app: { url: scratchSqlite(USERS).url } } };
  const editor = await startEditor('CODE_SERVER_PREFIX', settings, join(out, readdirSync(out)[0]));
  onTestFinished(() => editor.close());
  const window = await editor.openWindow();
  const agent = await connectAgent(editor, await copyEntry(window), 'outside-agent');
  onTestFinished(() => agent.close());

  const result = await agent.callTool({
    name: 'sql_query',
    arguments: { database: 'app', sql: 'SELECT count(*) FROM users' },
  });
  expect(result.structuredContent).toMatchObject({ rows: [[2]] });
  const builds = join(editor.home.root, 'bin/builds');
  const binaries = join(builds, readdirSync(builds)[0], 'chunks/sqlite/prebuilds');
  expect(readdirSync(binaries)).toEqual([target]);
});
