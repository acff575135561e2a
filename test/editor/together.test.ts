import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connectAgent, copyEntry } from './harness/agents.ts';
import { startEditor } from './harness/editor.ts';
import { startService } from './harness/service.ts';
import { SOON } from './harness/window.ts';

// It also takes the README's first picture.
test("two agents' calls of several tools meet in one sidebar", async () => {
  const service = await startService();
  const editor = await startEditor('CODE_SERVER_PREFIX', {
    'toolgate.network.allow': [`GET ${service.url}`],
    'toolgate.approvals.waitSeconds': 45,
  });
  onTestFinished(async () => {
    await editor.close();
    service.close();
  });
  const window = await editor.openWindow();
  await window.openSidebar();
  writeFileSync(join(window.folder, 'notes.md'), 'Ship it on Friday.\n');
  writeFileSync(join(window.folder, '.env'), 'TOKEN=1\n');

  const entry = await copyEntry(window);
  const { command, args, env = {} } = entry;
  const toml = Object.entries({ command, args }).map(
    ([key, value]) => `${key} = ${JSON.stringify(value)}`,
  );
  const variables = Object.entries(env).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  mkdirSync(join(editor.scratch, '.codex'));
  writeFileSync(
    join(editor.scratch, '.codex/config.toml'),
    ['[mcp_servers.toolgate]', ...toml, ...variables.map((line) => `env.${line}`)].join('\n'),
  );
  writeFileSync(
    join(editor.scratch, '.claude.json'),
    JSON.stringify({ mcpServers: { toolgate: { type: 'stdio', ...entry } } }),
  );
  const inProject = { ...entry, args: [...entry.args, '--root', window.folder] };
  const [claude, codex] = await Promise.all(
    ['claude-code', 'codex'].map(async (name) => {
      const agent = await connectAgent(editor, inProject, name);
      onTestFinished(() => agent.close());
      return (tool, input) => agent.callTool({ name: tool, arguments: input });
    }),
  );
  const get = (id, path) => ({ id, tool: 'http_request', arguments: { url: service.url + path } });
  await claude('workflow', {
    steps: [get('all', '/users'), get('one', '/users/{{all.body.users[0].id}}')],
  });
  await codex('tcp_connect', { host: '127.0.0.1', port: new URL(service.url).port });
  await codex('http_request', { url: `${service.url}/users` });
  await claude('read_local_file', { path: 'notes.md' });
  await codex('read_local_file', { path: '.env' });

  await expect
    .poll(async () => (await window.rows('Audit Log')).slice(0, 3), SOON)
    .toEqual([
      expect.stringMatching(/^read_local_file.*DENIED.*codex · project-1\/\.env/),
      expect.stringMatching(/^read_local_file.*claude-code/),
      expect.stringMatching(/^http_request.*codex.*cache hit/),
    ]);
  await window.row('Audit Log', /^workflow/).click();
  await expect.poll(window.activeText, SOON).toContain('2 steps, 2 calls');

  await window.execute('notifications.clearAll');
  const posted = claude('http_request', {
    url: `${service.url}/users`,
    method: 'POST',
    body: { name: 'test' },
  });
  const prompt = window.notification('Allow POST');
  await prompt.waitFor();
  await window.row('Approvals', 'POST').waitFor();
  await window.page.mouse.move(900, 600);
  await window.screenshot('together');
  await prompt.getByRole('button', { name: 'Allow Once' }).click();
  expect((await posted).structuredContent).toMatchObject({ status: 201 });
});
