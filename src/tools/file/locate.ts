import { existsSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { lstat, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../contract/failure.ts';
import { type FileFacts, type FilePolicy, type Located, mayBeRoot } from '../../policy/files.ts';
import { expandTilde } from '../../store/home.ts';
import { invalid, type ToolContext } from '../tool.ts';

const windows = process.platform === 'win32';

/** The settings, with no link in a root followed yet. */
export async function filePolicy({
  config,
  home,
  roots,
  exposed,
}: ToolContext): Promise<FilePolicy> {
  const userHome = homedir();
  const started = roots.length > 0 || exposed ? roots : await workingRoots(userHome);
  const folders = [...started, ...config.files.roots].map((path) => resolve(expandTilde(path)));
  return {
    ...config.files,
    windows,
    userHome,
    roots: folders.map((given) => ({ given, real: given })),
    homes: locateHomes(home.root, join(userHome, '.toolgate')),
  };
}

export async function withRootsFollowed(policy: FilePolicy): Promise<FilePolicy> {
  const roots = await Promise.all(policy.roots.map(({ given }) => locateFolder(given)));
  return { ...policy, roots };
}

async function workingRoots(userHome: string): Promise<string[]> {
  const here = await locateFolder('.');
  const machine = { windows, userHome: locateLocal(userHome).real };
  // The working directory is still `.` if it has been removed.
  return here.real !== '.' && mayBeRoot(here.real, machine) ? [here.real] : [];
}

/** Our own, the folder of all homes, and any that is only linked from there. */
function locateHomes(own: string, all: string): Located[] {
  const entries = existsSync(all) ? readdirSync(all, { withFileTypes: true }) : [];
  const linked = entries.flatMap((entry) => (entry.isSymbolicLink() ? join(all, entry.name) : []));
  return [own, all, ...linked].map(locateLocal);
}

/** Homes are on a local disk, so this look-up cannot stall other calls, as one in a root could. */
function locateLocal(given: string): Located {
  return { given, real: existsSync(given) ? realpathSync.native(given) : given };
}

async function locateFolder(given: string): Promise<Located> {
  return { given, real: await realpath(given).catch(() => given) };
}

/** The absolute paths that the argument may mean: for a relative one, one in each root. */
export function meaningsOf(path: string, { roots }: FilePolicy): string[] {
  if (!path.trim() || path.includes('\0')) throw invalid('path must name a file.');
  const plain = /^file:\/\//i.test(path) ? fromUrl(path) : expandTilde(path);
  const folders = roots.length > 0 ? roots.map(({ given }) => given) : ['/'];
  return [...new Set(folders.map((folder) => resolve(folder, plain)))];
}

function fromUrl(url: string): string {
  try {
    return fileURLToPath(url);
  } catch (error) {
    throw invalid(`path is not the URL of a local file: ${messageOf(error)}.`);
  }
}

/** What is at a path, or why nothing is. */
type Found = FileFacts & { stats?: Stats; error?: unknown };

/** Where a path leads. With `error`, where it would: a missing file is decided on like any other. */
export async function locate(given: string): Promise<Found> {
  try {
    const [real, stats] = await Promise.all([realpath(given), stat(given)]);
    return { given, real, stats };
  } catch (error) {
    if (dirname(given) === given) return { given, real: given, error };
    const parent = await locate(dirname(given));
    const real = join(parent.real, basename(given));
    const stats = parent.error ? undefined : await lstat(real).catch(() => undefined);
    return { given, real, error, dangling: parent.dangling || stats?.isSymbolicLink() };
  }
}
