import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../support/client.ts';
import { allowing } from '../support/engine.ts';
import { scratchDirectory, scratchHome } from '../support/home.ts';
import { startOrigin } from '../support/origin.ts';

function repository(config = {}) {
  const [home, root] = [scratchHome(config), scratchDirectory()];
  mkdirSync(join(root, '.toolgate'));
  const run = (...args) => runCli(home, '--root', root, ...args);
  return {
    root,
    run,
    write(name, text) {
      writeFileSync(join(root, name), text);
      return join(root, name);
    },
    approve: (path) =>
      run('tools', 'approve', path, '--sha256', hash('sha256', readFileSync(path))),
  };
}

const lister = (flag) =>
  `tools:\n  list:\n    description: List.\n    command: { program: ls, args: ["${flag}"] }\n`;

test('with no terminal, a file is approved only by its hash, and a change shows as a diff', async () => {
  const { run, write, approve } = repository();
  // The hash is that of the bytes, as sha256sum gives it.
  const path = write('.toolgate/a.yaml', `\ufeff${lister('-l')}`);
  expect((await run('tools')).stdout).toContain(`${path} waits for approval`);
  expect(await run('tools', 'approve', path)).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('Runs as you: ls -l'),
  });
  expect((await run('tools', 'approve', path, '--sha256', 'a'.repeat(64))).code).toBe(3);
  expect((await run('tools')).stdout).not.toMatch(/^list /m);

  expect((await approve(path)).code).toBe(0);
  expect((await run('tools')).stdout).toMatch(/^list +on .*a\.yaml/m);
  expect((await run('tools', 'revoke', '.toolgate/a.yaml')).stdout).toContain('Revoked');
  expect((await run('tools')).stdout).not.toMatch(/^list /m);

  await approve(path);
  write('.toolgate/a.yaml', `${lister('-a')}# \u001b[2J\u202e\n`);
  const { stdout } = await run('tools', 'review', path);
  expect(stdout).toMatch(/^- .*"-l".*\n\+ .*"-a".*\n\+ # \\u\{1b\}\[2J\\u\{202e\}$/m);
  expect(stdout).toContain('list (changed)');
});

test('a template that is written as JSON text is described like any other', async () => {
  const { run, write } = repository();
  const path = write(
    '.toolgate/a.json',
    JSON.stringify({ tools: { a: { description: 'x', command: '{"program": "ls"}' } } }),
  );
  expect((await run('tools', 'review', path)).stdout).toContain('Runs as you: ls');
  expect((await run('tools', 'review', write('b.yaml', ''))).stderr).toContain('.toolgate folder');
});

test('tools and doctor give each fault its line', async () => {
  const { run, write } = repository();
  const path = write('.toolgate/a.yaml', lister('{{flag}}'));
  expect((await run('tools')).stdout).toContain(`${path}:4:`);
  expect(await run('doctor')).toMatchObject({
    code: 7,
    stdout: expect.stringMatching(/FAIL +own tools .*a\.yaml:4:/),
  });
  const json = await run('tools', '--json');
  expect([JSON.parse(json.stdout).length > 0, json.stderr]).toEqual([
    true,
    expect.stringContaining(':4:'),
  ]);
});

test('import lists, makes the tools that are picked, and overwrites nothing', async () => {
  const origin = await startOrigin();
  const { root, run, write, approve } = repository(allowing(origin));
  const requests = [
    '### Get pet\nGET {{host}}/pets/{{id}}',
    '### Get shop\nGET {{host}}/shop\nX-Api-Key: hunter2',
    '### Get rows\nPOST {{host}}/\nContent-Type: application/sql\n\nselect {{column}}',
    '### Drop\nDELETE {{host}}/pets',
  ];
  const source = write('pets.http', Buffer.from(`\ufeff${requests.join('\n')}`, 'utf16le'));
  const importing = (...args) => run('import', source, ...args, '--var', `host=${origin.url}`);
  expect((await importing()).stdout).toMatch(/^get_pet +GET http.*\/pets\/\{\{id\}\}/m);
  expect((await importing('get_pat')).stderr).toContain('Did you mean "get_pet"?');
  expect(readdirSync(join(root, '.toolgate'))).toEqual([]);

  const { stdout } = await importing('get_*');
  expect(stdout).toMatch(/Not imported: POST .*cannot be encoded/);
  expect(stdout).toContain(`"pets": {"origins":["${origin.url}"],"header":"X-Api-Key"}`);
  const path = join(root, '.toolgate', 'pets.yaml');
  const text = readFileSync(path, 'utf8');
  expect(text).not.toMatch(/drop|hunter2/);
  await approve(path);
  expect((await run('call', 'get_pet', '{"id": 7}')).code).toBe(0);
  expect(origin.requests).toMatchObject([{ url: '/pets/7' }]);

  expect((await importing('drop', '--out', path)).stderr).toContain('exists');
  expect((await importing('drop')).stdout).toContain('pets_2.yaml');
  expect(readFileSync(path, 'utf8')).toBe(text);
});
