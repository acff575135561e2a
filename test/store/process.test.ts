import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { mayBeOurs } from '../../src/store/home.ts';
import { minimalEnvironment } from '../../src/store/process/environment.ts';
import { groupsUnder, listProcesses } from '../../src/store/process/groups.ts';
import { candidatesFor, isBatchFile } from '../../src/store/process/locate.ts';
import { startTree } from '../../src/store/process/tree.ts';
import { scratchDirectory } from '../support/home.ts';
import { onWindows, PLATFORMS } from '../support/platform.ts';

test('on Windows npx is looked for as a program or a shim, and only in absolute folders', () => {
  const env = { Path: '.;;node_modules\\.bin;"C:\\Program Files\\nodejs"' };
  const find = (program) => candidatesFor({ program, cwd: 'D:\\repo', env }, 'win32');
  expect(find('npx')).toEqual(
    ['com', 'exe', 'bat', 'cmd'].map((ending) => `C:\\Program Files\\nodejs\\npx.${ending}`),
  );
  expect(find('npx.CMD')).toEqual(['C:\\Program Files\\nodejs\\npx.CMD']);
  expect(find('./gradlew.bat')).toEqual(['D:\\repo\\gradlew.bat']);
  expect(find('script.js')).not.toContain('C:\\Program Files\\nodejs\\script.js');
});

test("a Windows environment has each name once, and keeps cmd.exe out of the workspace's files", () => {
  const env = { Path: 'C:\\old', SystemRoot: 'C:\\Windows', Token: 'x', java_home: 'C:\\jdk' };
  const more = { inherit: ['JAVA_HOME'], added: { path: 'C:\\new;.' } };
  expect(minimalEnvironment(env, more, 'win32')).toEqual({
    PATH: 'C:\\new',
    SYSTEMROOT: 'C:\\Windows',
    JAVA_HOME: 'C:\\jdk',
    PATHEXT: '.COM;.EXE;.BAT;.CMD',
    COMSPEC: 'C:\\Windows\\System32\\cmd.exe',
    NODEFAULTCURRENTDIRECTORYINEXEPATH: '1',
  });
});

test.each([
  [':/opt/bin:.:bin', '/opt/bin'],
  ['.', '/usr/bin:/bin'],
  [undefined, '/usr/bin:/bin'],
])('a PATH of %j is passed on as %j', (PATH, expected) => {
  for (const platform of ['linux', 'darwin'] as const)
    expect(minimalEnvironment({ PATH }, {}, platform)).toEqual({ PATH: expected });
});

test('the groups of a tree are those of its descendants, and no others', () => {
  const processes = [
    [5, 1, 5],
    [30, 21, 30],
    [10, 5, 10],
    [11, 1, 10],
    [21, 11, 20],
    [40, 5, 40],
    [50, 1, 50, 10],
  ].map(([pid, parent, group, session]) => ({ pid, parent, group, session }));
  expect([...groupsUnder([10], processes)]).toEqual([10, 20, 50, 30]);
});

test('only on Windows may a process that refuses a signal be ours', () => {
  const where = (code) =>
    PLATFORMS.filter((platform) => mayBeOurs(Object.assign(new Error(code), { code }), platform));
  expect([where('EPERM'), where('ESRCH')]).toEqual([['win32'], []]);
});

test('only Windows has batch files, under any spelling that it takes for one', () => {
  const where = (path) => PLATFORMS.filter((platform) => isBatchFile(path, platform));
  expect(['npx.cmd', 'a.BAT. ', 'a.cmd.exe'].map(where)).toEqual([['win32'], ['win32'], []]);
});

test('a folder is passed over in the PATH, and the program starts with its arguments whole', async () => {
  const [first, second] = [scratchDirectory(), join(scratchDirectory(), 'with space')];
  const name = onWindows ? 'shim.cmd' : 'shim';
  for (const folder of [join(first, name), second]) mkdirSync(folder);
  const node = `"${process.execPath}" -p "JSON.stringify(process.argv.slice(1))"`;
  const script = onWindows ? `@${node} %*\r\n` : `#!/bin/sh\nexec ${node} "$@"\n`;
  writeFileSync(join(second, name), script, { mode: 0o755 });
  const env = minimalEnvironment(process.env, { added: { PATH: first + delimiter + second } });
  const args = ['two words', 'a&b', 'C:\\end\\'];
  const { child } = await startTree({ program: 'shim', args, cwd: first, env });
  expect(await json(child.stdout)).toEqual(args);
});

// Windows has no process groups, and a container may have no ps.
test.runIf(existsSync('/bin/ps') && !onWindows)(
  'ps gives a process with its parent and group',
  async () => {
    const args = ['-e', 'process.stdin.resume()'];
    const tree = await startTree({ program: process.execPath, args, cwd: '.', env: {} });
    onTestFinished(() => tree.stop(1000));
    const { pid } = tree.child;
    expect(listProcesses('darwin')).toContainEqual({ pid, parent: process.pid, group: pid });
  },
);
