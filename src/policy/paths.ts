import { posix, win32 } from 'node:path';
import { LRUCache } from 'lru-cache';
import { escape as escapeGlob, Minimatch } from 'minimatch';

/** What the meaning of a path depends on. */
export interface Machine {
  windows: boolean;
  userHome: string;
}

const MAX_GLOBS = 1000;
const globs = new LRUCache<string, Minimatch>({ max: MAX_GLOBS });

export const pathsOf = ({ windows }: Machine) => (windows ? win32 : posix);

/** The names in an absolute path. On Windows the first is its drive, or `\\server\share`. */
export function segmentsOf(path: string, { windows }: Machine): string[] {
  if (!windows) return posix.normalize(path).split('/').filter(Boolean);
  const plain = win32
    .normalize(path)
    .replace(/^\\\\[?.]\\UNC\\/i, '\\\\')
    .replace(/^\\\\[?.]\\(?=[a-z]:)/i, '');
  const { root } = win32.parse(plain);
  return [root.replace(/\\$/, ''), ...plain.slice(root.length).split('\\').filter(Boolean)];
}

/** The names that lead from `folder` down to `path`. Undefined if it is not inside. */
export function below(folder: string, path: string, machine: Machine): string[] | undefined {
  const outer = segmentsOf(folder, machine);
  const inner = segmentsOf(path, machine);
  const fold = (name = '') => (machine.windows ? name.replace(/[A-Z]/g, lower) : name);
  const isInside = outer.every((name, index) => fold(name) === fold(inner[index]));
  return isInside ? inner.slice(outer.length) : undefined;
}

// ASCII only: Unicode folds the Kelvin sign into k, and NTFS does not.
const lower = (letter: string) => letter.toLowerCase();

/** Names as patterns see them. To Windows, `.env.` and `.env::$DATA` are both `.env`. */
export function spell(names: string[], { windows }: Machine): string {
  const plain = (name: string) =>
    name.replace(/(?<!^[a-z]):.*/is, '').replace(/(?<![. ])[. ]+$/, '');
  return (windows ? names.map(plain) : names).join('/').normalize();
}

/**
 * Whether a glob covers the path, or a folder that it is in. One that is not absolute matches at
 * any depth below a root. Case is ignored, as the disk may ignore it.
 */
export function covers(glob: string, path: string, roots: string[], machine: Machine): boolean {
  const { windows, userHome } = machine;
  const expanded = glob.replace(/^~(?=$|[/\\])/, () => literal(userHome, machine));
  const names = (text: string) => text.split(windows ? /[/\\]/ : '/').filter(isName);
  const wanted = names(expanded.normalize()).join('/') || '**';
  const test = (pattern: string, segments: string[]) =>
    compiled(`${pattern}{,/**}`).match(names(spell(segments, machine)).join('/'));

  if (pathsOf(machine).isAbsolute(expanded)) return test(wanted, segmentsOf(path, machine));
  return roots.some((root) => {
    const rest = below(root, path, machine);
    return rest !== undefined && test(`**/${wanted}`, rest);
  });
}

const isName = (name: string) => name !== '' && name !== '.';

/** A glob for this path, with no backslash, so that it can be pasted into JSON. */
export function literal(path: string, { windows }: Machine): string {
  const slashed = windows ? path.replaceAll('\\', '/') : path;
  // Braces are expanded even inside brackets.
  return escapeGlob(slashed, { windowsPathsNoEscape: true }).replaceAll(/[{}\\]/g, '?');
}

function compiled(pattern: string): Minimatch {
  const options = { dot: true, nocase: true, nonegate: true, nocomment: true } as const;
  const glob = globs.get(pattern) ?? new Minimatch(pattern, { ...options, platform: 'linux' });
  globs.set(pattern, glob);
  return glob;
}
