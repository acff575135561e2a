import { realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { getCurrentTime } from '../../src/tools/get-current-time/tool.ts';
import { editorOn } from '../support/approver.ts';
import { startEngine } from '../support/engine.ts';
import { scratchDirectory } from '../support/home.ts';
import { startOrigin } from '../support/origin.ts';

/** The question that the user gets about a call, which they then deny. */
async function questionFor(tool, input, settings = {}, options = {}) {
  const { call, home } = startEngine({ tools: { [tool]: 'ask' }, ...settings }, options);
  const editor = editorOn(home);
  const outcome = call(tool, input).catch(String);
  const question = await editor.say('deny');
  expect(await outcome).toContain('DENIED');
  return question;
}

test('a statement is shown whole, whatever it holds', async () => {
  const sql = `SELECT '${'x'.repeat(5000)}' WHERE token = 2 OR 1=1`;
  const databases = { app: { url: 'sqlite:/app.db' } };
  expect(
    (await questionFor('sql_query', { database: 'app', sql }, { databases })).arguments,
  ).toEqual({ database: 'app', sql });
});

test('a command is shown as its command line', async () => {
  const commands = {
    say: {
      program: process.execPath,
      args: ['-p', '{{what}}'],
      input: { what: { type: 'string' } },
    },
  };
  const { target } = await questionFor(
    'run_command',
    { command: 'say', arguments: { what: '1 + 1' } },
    { commands },
  );
  expect(target).toMatch(/^run .*node.* -p "1 \+ 1"$/);
});

test('an own tool is shown as the request that it makes, with its credential masked', async () => {
  const { url } = await startOrigin();
  const headers = { Authorization: 'Bearer abc123', 'X-HTTP-Method-Override': 'DELETE' };
  const http = { method: 'POST', url, headers, query: { force: '1' }, body: { role: '{{role}}' } };
  const ownTools = { add: { description: 'Add.', input: { role: { default: 'admin' } }, http } };
  expect((await questionFor('add', {}, { ownTools, tools: {} })).arguments).toEqual({
    ...http,
    headers: { ...headers, Authorization: '[redacted]' },
    body: { role: 'admin' },
  });
});

test('a call is disclosed once', async () => {
  const disclose = vi.fn(async () => ({ subject: 'all of it' }));
  const tools = [
    { ...getCurrentTime, plan: () => ({ disclose, run() {} }) },
    ...BUILT_IN_TOOLS.filter((tool) => tool !== getCurrentTime),
  ];
  expect((await questionFor('get_current_time', {}, {}, { tools })).target).toBe('all of it');
  expect(disclose).toHaveBeenCalledOnce();
});

test('a file is shown by its real path', async () => {
  const root = realpathSync(scratchDirectory());
  writeFileSync(join(root, 'salaries.csv'), '');
  symlinkSync(join(root, 'salaries.csv'), join(root, 'a.txt'));
  const { target } = await questionFor('read_local_file', { path: 'a.txt' }, {}, { roots: [root] });
  expect(target).toBe(`reading ${join(root, 'salaries.csv')}`);
});

test('nobody is asked about a workflow that cannot run', async () => {
  const { call, home } = startEngine({ tools: { workflow: 'ask' } });
  editorOn(home);
  await expect(call('workflow', { steps: [{ id: 'a', tool: 'count_words' }] })).rejects.toThrow(
    'path is required',
  );
});
