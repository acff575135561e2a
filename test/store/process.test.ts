import { expect, test } from 'vitest';
import { minimalEnvironment } from '../../src/store/process/environment.ts';
import { groupsUnder } from '../../src/store/process/groups.ts';
import { candidatesFor } from '../../src/store/process/locate.ts';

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
    NODEFAULTCURRENTDIRECTORYINEXEPATH: '1',
  });
});

test.each([
  [':/opt/bin:.:bin', '/opt/bin'],
  ['.', '/usr/bin:/bin'],
  [undefined, '/usr/bin:/bin'],
])('a PATH of %j is passed on as %j', (PATH, expected) => {
  expect(minimalEnvironment({ PATH }, {}, 'linux').PATH).toBe(expected);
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
