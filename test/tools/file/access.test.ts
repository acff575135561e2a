import { execFileSync } from 'node:child_process';
import { renameSync, symlinkSync } from 'node:fs';
import * as promises from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../support/client.ts';
import { engineIn, folderWith, workspace } from '../../support/files.ts';
import { auditOf, configure, scratchHome } from '../../support/home.ts';

vi.mock('node:fs/promises', { spy: true });

test('a root that is a link works by both spellings, and a sibling with its prefix does not', async () => {
  const top = folderWith({ 'app/a.txt': 'in', 'app-old/a.txt': 'out' });
  symlinkSync(join(top, 'app'), join(top, 'link'));
  for (const root of ['link', 'app']) {
    const { read, count } = engineIn([join(top, root)]);
    expect((await read(join(top, 'link/a.txt'))).text).toBe('in');
    expect((await read(join(top, 'app/a.txt'))).text).toBe('in');
    await expect(read(join(top, 'app-old/a.txt'))).rejects.toThrow(/^DENIED: .*files\.roots/);
    await expect(count('../app-old/a.txt')).rejects.toThrow(/^DENIED/);
  }
});

test('a link that leads out, dangles or loops is refused', async () => {
  const outside = folderWith({ 'a.txt': 'out' });
  const { root, read } = workspace({ 'a.txt': 'in' });
  const links = { out: join(outside, 'a.txt'), folder: outside, gone: 'nowhere', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  symlinkSync('a.txt', join(root, 'near'));

  expect((await read('near')).text).toBe('in');
  for (const path of ['out', 'folder/a.txt', 'folder/missing', 'gone', 'gone/a', 'loop']) {
    await expect(read(path), path).rejects.toThrow(/^DENIED: .* link/);
  }
});

test('a refusal does not tell whether a file exists', async () => {
  const outside = folderWith({ here: '' });
  const { read } = workspace();
  const refusal = (name) =>
    read(join(outside, name)).catch(({ message }) => message.replace(name, ''));
  expect(await refusal('here')).toBe(await refusal('absent'));
  await expect(read('absent')).rejects.toThrow(/^FAILED: .*absent does not exist/);
});

test('a path may be relative to any root, start with ~, or be a file URL', async () => {
  const user = folderWith({ 'notes/b c.txt': 'second' });
  const { read } = engineIn([folderWith()], { files: { roots: ['~/notes'] } }, user);
  for (const path of [
    'b c.txt',
    '~/notes/b c.txt',
    pathToFileURL(join(user, 'notes/b c.txt')).href,
  ])
    expect((await read(path)).text).toBe('second');
  for (const path of ['', 'a\0b']) await expect(read(path)).rejects.toThrow(/^INVALID_ARGUMENTS/);
});

test('the settings lift and add refusals from the next call, and each is audited', async () => {
  const { root, home, read } = workspace({ '.env': 'A=1' });
  await expect(read('.env')).rejects.toThrow(/^DENIED: .*environment file.*files\.allow/);
  configure(home, { files: { allow: ['.env'] } });
  expect((await read('.env')).text).toBe('A=1');
  configure(home, { files: { allow: ['.env'], deny: ['.*'] } });
  await expect(read('.env')).rejects.toThrow(/^DENIED: .*"\.\*" in files\.deny/);

  const target = join(root, '.env');
  expect(await auditOf(home)).toMatchObject([
    { target, status: 'DENIED', verdict: 'deny', rule: 'default' },
    { target, status: 'OK', verdict: 'allow', rule: '.env' },
    { target, status: 'DENIED', verdict: 'deny', rule: '.*' },
  ]);
});

test.each([{ roots: ['src'] }, { allow: [''] }, { deny: ['!keep'] }])(
  'the setting %j is refused',
  async (files) => {
    await expect(workspace({ a: '' }, { files }).read('a')).rejects.toThrow(/^CONFIG: .*files\./);
  },
);

test('a private key is known by its content', async () => {
  const key = '-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n';
  const files = {
    deploy: key,
    wide: Buffer.from(`\ufeff${key}`, 'utf16le'),
    bundle: `-----BEGIN CERTIFICATE-----\n${'A'.repeat(6000)}\n-----END CERTIFICATE-----\n${key}`,
  };
  const { read } = workspace(files);
  for (const name of Object.keys(files)) {
    await expect(read(name), name).rejects.toThrow(/^DENIED: .*a private key/);
  }
});

test('every Toolgate home is refused, wherever it really is', async () => {
  const user = folderWith({ '.toolgate/cursor/config.json': '{}', 'moved/config.json': '{}' });
  symlinkSync(join(user, 'moved'), join(user, '.toolgate/vscode'));
  const { home, read } = engineIn([user], {}, user);
  configure(home, { files: { roots: [home.root], allow: ['**'] } });
  for (const path of ['.toolgate/cursor/config.json', 'moved/config.json', home.config]) {
    await expect(read(path), path).rejects.toThrow(/^DENIED: .*Toolgate home/);
  }
});

test('with no --root, the working directory is the root unless it is a home directory', async () => {
  const user = folderWith({ 'a.txt': 'home', 'code/a.txt': 'code', '.client/a.txt': 'data' });
  const { read } = engineIn([], {}, user);
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));

  process.chdir(join(user, 'code'));
  expect((await read('a.txt')).text).toBe('code');
  for (const folder of [user, join(user, '.client')]) {
    process.chdir(folder);
    await expect(read(join(folder, 'a.txt'))).rejects.toThrow(/^DENIED: .*no folder.*files\.roots/);
  }
});

describe.skipIf(process.platform === 'win32')('what is not a regular file', () => {
  test('is refused without a wait', async () => {
    const { root, read, count } = workspace({ 'folder/a': '' });
    execFileSync('mkfifo', [join(root, 'pipe')]);
    await expect(read('pipe')).rejects.toThrow(/^FAILED: .* is a pipe/);
    await expect(count('pipe')).rejects.toThrow(/^FAILED: .* is a pipe/);
    await expect(read('folder')).rejects.toThrow(/^FAILED: .* is a folder/);
  });

  /** Changes the disk between the decision and the opening. */
  function beforeOpening(change) {
    vi.mocked(promises.open).mockImplementationOnce((...args) => {
      change();
      return promises.open(...args);
    });
  }

  test('is refused if it takes the place of a file that was checked', async () => {
    const { root, read } = workspace({ a: 'text' });
    execFileSync('mkfifo', [join(root, 'pipe')]);
    beforeOpening(() => renameSync(join(root, 'pipe'), join(root, 'a')));
    await expect(read('a')).rejects.toThrow(/^FAILED: .* is a pipe/);
  });

  test('a folder that becomes a link after the check leads nowhere', async () => {
    const outside = folderWith({ a: 'out' });
    const { root, read } = workspace({ 'folder/a': 'in' });
    beforeOpening(() => {
      renameSync(join(root, 'folder'), join(root, 'old'));
      symlinkSync(outside, join(root, 'folder'));
    });
    await expect(read('folder/a')).rejects.toThrow(/^FAILED: .* moved as it was opened/);
  });
});

test('the built server gives all four tools to a client', async () => {
  const root = folderWith({ 'a.txt': 'one two\n我喜欢读书\n' });
  const { call } = await connect(scratchHome(), { args: ['--root', root] });
  expect((await call('read_local_file', { path: 'a.txt', tail: '1' })).text).toBe('我喜欢读书\n');
  expect(await call('count_words', { path: 'a.txt' })).toMatchObject({
    characters: 14,
    words: 5,
    lines: 2,
  });
  expect((await call('json_parse', { text: '[1, 2]', select: '$[1]' })).body).toBe('2');
  expect((await call('get_current_time', { timezone: 'Asia/Tokyo' })).time).toMatch(/\+09:00$/);
});
