import { hash } from 'node:crypto';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../contract/failure.ts';
import { expandTilde, type Home, namesIn } from './home.ts';
import { notesIn } from './notes.ts';
import { stampOf } from './stamp.ts';

/** Where in a repository its tool files are. */
export const REPOSITORY_FOLDER = '.toolgate';

const TOOL_FILE = /^[^.].*\.(ya?ml|jsonc?)$/i;
export const MAX_MB = 4;
const MAX_IN_FOLDER = 200;

export interface ToolFile {
  path: string;
  /** It is a repository's, and counts only while the user has approved its exact text. */
  proposed: boolean;
}

export function findToolFiles(home: Home, listed: readonly string[], roots: readonly string[]) {
  const own = listed.flatMap((written) => {
    const path = resolve(home.root, expandTilde(written.trim()));
    return filesIn(path) ?? path;
  });
  const offered = roots.flatMap((root) => filesIn(resolve(root, REPOSITORY_FOLDER)) ?? []);
  const paths = new Set([...own, ...offered]);
  return [...paths].map((path): ToolFile => ({ path, proposed: !own.includes(path) }));
}

/** Undefined if the path is not a folder that can be read. */
function filesIn(folder: string): string[] | undefined {
  try {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
    const names = namesIn(folder).filter((name) => TOOL_FILE.test(name));
    return names
      .sort()
      .slice(0, MAX_IN_FOLDER)
      .map((name) => join(folder, name));
  } catch {
    return undefined;
  }
}

/** Changes when one of the files does, or an approval. */
export function stampOfAll(home: Home, files: ToolFile[]): string {
  const stamp = (path: string) => {
    try {
      return stampOf(path);
    } catch (error) {
      return messageOf(error);
    }
  };
  if (files.length === 0) return '';
  return [home.trusted, ...files.map(({ path }) => path)].map((path) => path + stamp(path)).join();
}

export async function readToolFile(path: string): Promise<string> {
  return (await readTextFile(path)).text;
}

export async function readTextFile(path: string, maxMb = MAX_MB) {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > maxMb * 2 ** 20) throw new Error(`it is over ${maxMb} MB`);
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const bytes = readFileSync(path);
  return { bytes, text: legacyHookDecode(bytes, 'utf-8') };
}

/** The text of each repository file that the user has approved. */
export function approvalsIn(home: Home) {
  const notes = notesIn<{ path: string; text: string }>(home.trusted, () => true);
  // The editor and a client may reach one folder by different links, or drive letters in two cases.
  const idOf = (path: string) => hash('sha256', realpathSync.native(path));
  return {
    textOf: (path: string) => notes.get(idOf(path))?.text,
    /** Give the text that the user saw, never a fresh read. */
    approve: (path: string, text: string) => notes.put(idOf(path), { path, text }),
    revoke: (path: string) => notes.remove(idOf(path)),
    any: () => namesIn(home.trusted).length > 0,
  };
}
