import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, posix, resolve, win32 } from 'node:path';
import { expandTilde } from '../home.ts';
import { searchPath, WINDOWS_PROGRAMS } from './environment.ts';

export interface Whereabouts {
  program: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/**
 * The program's absolute path. Throws an error whose message completes a sentence about it.
 * Windows and cross-spawn would each try the working directory first for a bare name.
 */
export function locateProgram(where: Whereabouts): string {
  if (!isFolder(where.cwd)) {
    throw new Error(`could not be started: its working directory, ${where.cwd}, is not a folder`);
  }
  const found = candidatesFor(where).find(isProgram);
  if (found) return found;
  const why = isPath(where.program, process.platform)
    ? 'there is no executable file at that path'
    : `it is not in the PATH, which is ${searchPath(where.env).join(delimiter)}`;
  throw new Error(`could not be started (ENOENT): ${why}`);
}

/** Every file that could be the program, in the order in which they count. */
export function candidatesFor({ program, cwd, env }: Whereabouts, platform = process.platform) {
  const paths = platform === 'win32' ? win32 : posix;
  const folders = isPath(program, platform) ? [cwd] : searchPath(env, platform);
  const complete =
    platform !== 'win32' || WINDOWS_PROGRAMS.includes(paths.extname(program).toLowerCase());
  return folders.flatMap((folder) =>
    (complete ? [''] : WINDOWS_PROGRAMS).map((ending) =>
      paths.resolve(folder, expandTilde(program) + ending),
    ),
  );
}

/** By `access`, since `stat` fails on the aliases that Store apps such as Python and pwsh have. */
function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return !isFolder(path);
  } catch {
    return false;
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Only cmd.exe runs these. Windows ignores the dots and spaces that end a name. */
export function isBatchFile(path: string, platform: NodeJS.Platform): boolean {
  return platform === 'win32' && /\.(bat|cmd)[.\s]*$/i.test(path);
}

/** A folder from the settings, which may start with `~` or be relative to `base`. */
export function resolveFolder(base: string, folder = '.'): string {
  return resolve(base, expandTilde(folder));
}

function isPath(program: string, platform: NodeJS.Platform): boolean {
  return (platform === 'win32' ? /[\\/]/ : /\//).test(program);
}
