import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { newestCalls } from '../../src/store/audit/reader.ts';
import { whenFreeSync } from '../../src/store/held-files.ts';
import { homeAt } from '../../src/store/home.ts';

/** A directory that is removed after the test. By its real path: /var is a link on macOS. */
export function scratchDirectory() {
  const path = realpathSync.native(mkdtempSync(join(tmpdir(), 'toolgate-test-')));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
  return path;
}

export function scratchHome(config = undefined) {
  const home = homeAt(scratchDirectory());
  if (config) configure(home, config);
  return home;
}

/** Takes settings, or the exact text or bytes of the file. */
export function configure(home, config) {
  const isFile = typeof config === 'string' || Buffer.isBuffer(config);
  writeFileSync(`${home.config}.new`, isFile ? config : JSON.stringify(config));
  whenFreeSync(() => renameSync(`${home.config}.new`, home.config));
}

/** Oldest first. */
export async function auditOf(home) {
  const calls = [];
  for await (const call of newestCalls(home)) calls.unshift(call);
  return calls;
}

/** All that the server has written to a home, to search for what must not be there. */
export function everythingIn(home) {
  return readdirSync(home.root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'config.json')
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('\n');
}
