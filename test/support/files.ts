import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { startEngine } from './engine.ts';
import { scratchDirectory } from './home.ts';

/** A scratch folder with these files in it. */
export function folderWith(files = {}) {
  const folder = scratchDirectory();
  for (const [name, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** An engine with these roots, whose user has a scratch home directory. */
export function engineIn(roots, config = {}, userHome = folderWith()) {
  vi.stubEnv('HOME', userHome);
  vi.stubEnv('USERPROFILE', userHome);
  onTestFinished(() => void vi.unstubAllEnvs());
  const engine = startEngine(config, { roots });
  return {
    ...engine,
    read: (path, more = {}) => engine.call('read_local_file', { path, ...more }),
    count: (path, more = {}) => engine.call('count_words', { path, ...more }),
  };
}

/** An engine whose one root holds these files. */
export function workspace(files = {}, config = {}) {
  const root = folderWith(files);
  return { root, ...engineIn([root], config) };
}
