import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { replaceFile, whenFree } from '../../store/held-files.ts';
import { type Home, isAlive, makeDirectory, namesIn, OWNER_ONLY_FILE } from '../../store/home.ts';

/*
 * bin/toolgate.mjs              what client entries start; it imports one build
 * bin/builds/<hash>/            a copy of the server, never changed once it is there
 * bin/builds/<hash>/<pid>.pid   a process that runs this build, and may yet load a chunk of it
 */

/** Far longer than the gap between choosing a build and marking it as in use. */
const KEEP_UNUSED_MS = 86_400_000;

export const launcherIn = (home: Home) => join(home.root, 'bin', 'toolgate.mjs');

/**
 * Copies the server at `script` into the home, since the extension's own directory goes at each
 * update. Returns the stable path that starts it. Any number of windows may do this at once.
 */
export async function installServer(home: Home, script: string): Promise<string> {
  const launcher = launcherIn(home);
  const builds = join(home.root, 'bin', 'builds');
  // The script names its chunks by their hashes, so it alone identifies the build.
  const source = await readFile(script);
  const id = createHash('sha256').update(source).digest('hex').slice(0, 16);
  const build = join(builds, id);

  if (existsSync(build)) await utimes(build, new Date(), new Date());
  else await copyBuild(script, build);

  await replaceIfChanged(launcher, launcherText(id), OWNER_ONLY_FILE);
  // What cannot be removed now is tried again next time.
  await Promise.allSettled(namesIn(builds).map((name) => removeIfUnused(join(builds, name))));
  return launcher;
}

export async function replaceIfChanged(path: string, text: string, mode: number): Promise<void> {
  if (text === (await readFile(path, 'utf8').catch(() => undefined))) return;
  await replaceFile(path, text, { mode });
}

async function copyBuild(script: string, build: string): Promise<void> {
  makeDirectory(dirname(build));
  const staging = await mkdtemp(`${build}-`);
  try {
    await cp(script, join(staging, 'toolgate.js'));
    await cp(join(dirname(script), 'chunks'), join(staging, 'chunks'), { recursive: true });
    await writeFile(join(staging, 'package.json'), '{ "type": "module" }\n');
    await whenFree(() =>
      rename(staging, build).catch((error: unknown) => {
        // Otherwise another window was first, with the same files.
        if (!existsSync(build)) throw error;
      }),
    );
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

function launcherText(id: string): string {
  return `// Written by MCP Toolgate. Starts the installed server, and keeps its files from being removed.
import { rmSync, writeFileSync } from 'node:fs';

const build = new URL('builds/${id}/', import.meta.url);
const mark = new URL(process.pid + '.pid', build);
try {
  writeFileSync(mark, '');
  process.on('exit', () => rmSync(mark, { force: true }));
} catch {
  // The server itself explains a home that cannot be written.
}
await import(new URL('toolgate.js', build));
`;
}

/** Installing a build or starting it renews the time of its directory. */
async function removeIfUnused(build: string): Promise<void> {
  const idleMs = Date.now() - (await stat(build)).mtimeMs;
  const marks = namesIn(build).filter((name) => /^\d+\.pid$/.test(name));
  const stale = marks.filter((name) => !isAlive(Number.parseInt(name, 10)));
  if (idleMs > KEEP_UNUSED_MS && stale.length === marks.length) {
    // A removal that stops at a held file must not leave what passes for a whole build.
    const aside = join(dirname(build), randomUUID());
    await rename(build, aside);
    await rm(aside, { recursive: true, force: true });
  } else {
    await Promise.all(stale.map((name) => rm(join(build, name), { force: true })));
  }
}
