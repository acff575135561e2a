import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { allowing } from '../support/engine.ts';
import { scratchDirectory, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';

const ROOT = resolve(import.meta.dirname, '../..');

async function run(cwd, command, ...args) {
  return (await promisify(execFile)(command, args, { cwd })).stdout.trim();
}

const SOURCES = {
  'the npm tarball': async (directory) => {
    // A clone, because packing rebuilds dist/, which other tests are running.
    const clone = join(directory, 'clone');
    await run(directory, 'git', 'clone', '--quiet', ROOT, clone);
    await run(clone, 'npm', 'ci', '--ignore-scripts');
    return join(clone, (await run(clone, 'npm', 'pack', '--silent')).split('\n').at(-1));
  },
  'a git URL': () => `git+${pathToFileURL(ROOT).href}`,
};

test.each(Object.entries(SOURCES))(
  '%s installs outside the checkout and serves a call',
  async (_name, source) => {
    const spec = await source(scratchDirectory());
    const project = scratchDirectory();
    writeFileSync(join(project, 'package.json'), '{"private": true}');
    await run(project, 'npm', 'install', spec);

    const origin = await startOrigin(reply('<h1>Hello</h1>', { 'content-type': 'text/html' }));
    const { root } = scratchHome(allowing(origin));
    const bin = join(project, 'node_modules/.bin/toolgate');
    const output = await run(
      project,
      bin,
      'call',
      'http_request',
      JSON.stringify({ url: origin.url }),
      '--home',
      root,
    );
    expect(JSON.parse(output)).toMatchObject({
      status: 200,
      body: expect.stringContaining('# Hello'),
    });
  },
);
