import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installServer } from '../../../src/extension/clients/install.ts';
import { linkRuntime, runtimePlaces } from '../../../src/extension/clients/runtime.ts';
import { homeAt } from '../../../src/store/home.ts';
import { SERVER } from '../../support/client.ts';
import { scratchDirectory, scratchHome } from '../../support/home.ts';
import { onWindows, PLATFORMS } from '../../support/platform.ts';

const runtimeAt = (execPath, more = {}) => ({
  platform: 'linux' as const,
  userHome: '/home/a',
  env: {},
  execPath,
  memoryMegabytes: 200,
  ...more,
});

/** A machine with no Node on its PATH, and with names that a shell would like to expand. */
async function machine() {
  const root = join(scratchDirectory(), `it's $HOME "é" *`);
  const home = homeAt(join(root, 'home'));
  await installServer(home, SERVER);
  return {
    root,
    link: (execPath, more?) => linkRuntime(home, runtimeAt(execPath, more)),
    /** Like Electron, it is Node only when told to be. It names itself on stderr. */
    editorAt(name) {
      const path = join(root, name);
      mkdirSync(dirname(path), { recursive: true });
      const run = `[ "$ELECTRON_RUN_AS_NODE" = 1 ] && exec '${process.execPath}' "$@"`;
      writeFileSync(path, `#!/bin/sh\necho "${name} $1" >&2\n${run}\n`, { mode: 0o755 });
      return path;
    },
    start({ command, args, env }, PATH = '/nowhere') {
      const options = { env: { HOME: root, PATH, ...env }, cwd: '/', encoding: 'utf8' } as const;
      const { stdout, stderr } = spawnSync(command, [...args, 'tools'], options);
      return { served: stdout.includes('http_request'), stderr };
    },
  };
}

const ranOn = (name) => ({ served: true, stderr: `${name} --max-old-space-size=200\n` });

test('the entry starts the server on this system', async () => {
  const home = scratchHome();
  await installServer(home, SERVER);
  const runtime = runtimeAt(process.execPath, { platform: process.platform });
  const { command, args, env } = await linkRuntime(home, runtime);
  const options = { env: { HOME: home.root, ...env }, encoding: 'utf8' } as const;
  expect(spawnSync(command, [...args, 'tools'], options).stdout).toContain('http_request');
});

test('the variables of another AppImage, which started the editor, are ignored', () => {
  const env = { APPDIR: '/tmp/.mount_term', APPIMAGE: '/terminal.AppImage' };
  expect(runtimePlaces(runtimeAt('/usr/code', { env }))).toEqual({ paths: ['/usr/code'] });
});

test('Nix is followed through its profiles, never by a search of the store', () => {
  const execPath = '/nix/store/abc-vscode-1.101.0/lib/vscode/code';
  expect(runtimePlaces(runtimeAt(execPath))).toEqual({
    paths: [
      execPath,
      '/home/a/.nix-profile/lib/vscode/code',
      '/etc/profiles/per-user/a/lib/vscode/code',
      '/run/current-system/sw/lib/vscode/code',
    ],
  });
});

// The editors here are shell scripts.
describe.skipIf(onWindows)('when the editor moves', () => {
  test.each(PLATFORMS)('on %s, the entry follows it', async (platform) => {
    const { link, editorAt, start } = await machine();
    const launch = await link(editorAt('here/code'), { platform });
    expect(start(launch)).toEqual(ranOn('here/code'));
    expect(await link(editorAt('there/code'), { platform })).toEqual(launch);
    expect(start(launch)).toEqual(ranOn('there/code'));
  });

  const server = (digit) => `.vscode-server/cli/servers/Stable-${digit.repeat(40)}/server/node`;

  test.each([
    ['a remote server', server('a'), server('f'), server('b')],
    ['a versioned directory', 'cs-4.9.0/lib/node', 'cs-4.9.1/lib/node', 'cs-4.10.0/lib/node'],
  ])('%s is found after an update, with the editor closed', async (_name, first, older, newest) => {
    const { link, editorAt, start } = await machine();
    const execPath = editorAt(first);
    const launch = await link(execPath);
    rmSync(execPath);
    utimesSync(editorAt(older), 1000, 1000);
    editorAt(newest);
    expect(start(launch)).toEqual(ranOn(newest));
  });

  test('a snap is found at its current revision', async () => {
    const { root, link, editorAt, start } = await machine();
    const launch = await link(join(root, 'snap/code/187/usr/share/code/code'));
    editorAt('snap/code/190/usr/share/code/code');
    symlinkSync('190', join(root, 'snap/code/current'));
    expect(start(launch)).toEqual(ranOn('snap/code/190/usr/share/code/code'));
  });

  test('an AppImage is started itself, never its mount, and is found under a new version', async () => {
    const { root, link, editorAt, start } = await machine();
    const env = { APPDIR: join(root, '.mount_x'), APPIMAGE: editorAt('Cursor-2.1.0.AppImage') };
    const launch = await link(editorAt('.mount_x/usr/cursor'), { env });
    expect(start(launch)).toEqual(ranOn('Cursor-2.1.0.AppImage'));
    rmSync(env.APPIMAGE);
    editorAt('Cursor-2.2.0.AppImage');
    expect(start(launch)).toEqual(ranOn('Cursor-2.2.0.AppImage'));
  });

  test('with the editor gone, Node serves if there is one, and otherwise the cause is given', async () => {
    const { root, link, start } = await machine();
    const launch = await link(join(root, 'gone-1.0.0/code'));
    expect(start(launch, dirname(process.execPath)).served).toBe(true);
    expect(start(launch)).toEqual({
      served: false,
      stderr: expect.stringContaining('Open it once'),
    });
  });
});
