import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { installServer } from '../../src/extension/clients/install.ts';
import type { Home } from '../../src/store/home.ts';
import { scratchHome } from '../support/home.ts';

/** A stand-in for a release: it loads its chunk only once its input has ended. */
function release(version: string): string {
  const dist = scratchHome().root;
  mkdirSync(join(dist, 'chunks'));
  writeFileSync(join(dist, 'chunks', `${version}.js`), `console.log('chunk of ${version}');`);
  writeFileSync(
    join(dist, 'toolgate.js'),
    `console.log('${version}', ...process.argv.slice(2));
     process.stdin.on('end', () => import('./chunks/${version}.js')).resume();`,
  );
  return join(dist, 'toolgate.js');
}

function run(launcher: string) {
  const child = spawn(process.execPath, [launcher, '--flag']);
  onTestFinished(() => void child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return { child, nextLine: async () => (await lines.next()).value };
}

function builds(home: Home): string[] {
  const directory = join(home.root, 'bin', 'builds');
  return readdirSync(directory).map((name) => join(directory, name));
}

function age(home: Home): void {
  for (const build of builds(home)) utimesSync(build, 0, 0);
}

test('the path still starts the server when the extension has gone', async () => {
  const script = release('v1');
  const launcher = await installServer(scratchHome(), script);
  rmSync(dirname(script), { recursive: true });
  expect(await run(launcher).nextLine()).toBe('v1 --flag');
});

test('an update takes the same path, and a running server keeps its chunks', async () => {
  const home = scratchHome();
  const launcher = await installServer(home, release('v1'));
  const old = run(launcher);
  await old.nextLine();
  age(home);

  const update = release('v2');
  expect(await installServer(home, update)).toBe(launcher);
  expect(await run(launcher).nextLine()).toBe('v2 --flag');
  const exited = once(old.child, 'exit');
  old.child.stdin.end();
  expect(await old.nextLine()).toBe('chunk of v1');

  await exited;
  age(home);
  await installServer(home, update);
  expect(builds(home)).toHaveLength(1);
  expect(await run(launcher).nextLine()).toBe('v2 --flag');
});

test('many windows at once leave one whole build, and later ones change nothing', async () => {
  const home = scratchHome();
  const script = release('v1');
  const [launcher = ''] = await Promise.all(
    Array.from({ length: 8 }, () => installServer(home, script)),
  );
  expect(builds(home)).toHaveLength(1);
  expect(await run(launcher).nextLine()).toBe('v1 --flag');

  const { ino } = statSync(launcher);
  await installServer(home, script);
  expect(statSync(launcher).ino).toBe(ino);
});
