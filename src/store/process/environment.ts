import { posix, win32 } from 'node:path';

export type Environment = Record<string, string>;

/** What programs need in order to find their files and speak the user's language. */
const BASICS = {
  posix: /^(PATH|HOME|USER|LOGNAME|LANG|LC_[A-Z]+|TZ|TMPDIR|XDG_(CONFIG|DATA|CACHE|STATE)_HOME)$/,
  windows:
    /^(PATH|PATHEXT|COMSPEC|SYSTEM(ROOT|DRIVE)|WINDIR|HOME(DRIVE|PATH)?|USER(NAME|PROFILE|DOMAIN)|(LOCAL)?APPDATA|PROGRAM(DATA|FILES|FILES\(X86\)|W6432)|OS|PROCESSOR_ARCHITECTURE|TE?MP|TZ)$/,
};

/** Windows hands any other file to whatever is registered for its type. */
export const WINDOWS_PROGRAMS = ['.com', '.exe', '.bat', '.cmd'];

/** Where the system looks when there is no PATH at all. */
const POSIX_PATH = '/usr/bin:/bin';

/** The basic variables of `env` and those named in `inherit`, then `added` over them. */
export function minimalEnvironment(
  env: NodeJS.ProcessEnv,
  { inherit = [], added = {} }: { inherit?: readonly string[]; added?: Environment } = {},
  platform = process.platform,
): Environment {
  const windows = platform === 'win32';
  // Windows ignores case in names, and would keep either one of `Path` and `PATH`.
  const fold = (name: string) => (windows ? name.toUpperCase() : name);
  const named = new Set(inherit.map(fold));
  const basics = windows ? BASICS.windows : BASICS.posix;

  const minimal: Environment = {};
  for (const [name, value] of Object.entries(env)) {
    const wanted = basics.test(fold(name)) || named.has(fold(name));
    if (wanted && value !== undefined) minimal[fold(name)] = value;
  }
  for (const [name, value] of Object.entries(added)) minimal[fold(name)] = value;

  // A script looks up its interpreter by these too, which must not be found in the workspace.
  minimal.PATH = searchPath(minimal, platform).join(windows ? ';' : ':');
  if (!windows) return minimal;
  return {
    // Some clients pass on neither, and PowerShell then runs no program.
    PATHEXT: WINDOWS_PROGRAMS.join(';').toUpperCase(),
    COMSPEC: systemProgram('cmd.exe', minimal),
    ...minimal,
    NODEFAULTCURRENTDIRECTORYINEXEPATH: '1',
  };
}

/** One of Windows' own programs, by a path that no PATH or working directory can change. */
export function systemProgram(name: string, env: NodeJS.ProcessEnv): string {
  return win32.join(env.SYSTEMROOT ?? 'C:\\Windows', 'System32', name);
}

/** The folders in PATH, without those that depend on the working directory. Never empty on POSIX. */
export function searchPath(env: NodeJS.ProcessEnv, platform = process.platform): string[] {
  if (platform !== 'win32') {
    const folders = (env.PATH ?? '').split(':').filter((folder) => posix.isAbsolute(folder));
    // An empty PATH means the working directory.
    return folders.length > 0 ? folders : POSIX_PATH.split(':');
  }
  const [, path = ''] = Object.entries(env).find(([name]) => /^path$/i.test(name)) ?? [];
  const folders = path.split(';').map((folder) => folder.replaceAll('"', ''));
  return folders.filter((folder) => win32.isAbsolute(folder));
}
