import { readlink, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { codeOf } from '../../contract/failure.ts';
import type { Home } from '../../store/home.ts';
import { type Launch, launchOf } from '../server/launch.ts';
import type { Machine } from './catalog.ts';
import { launcherIn, replaceIfChanged } from './install.ts';

/*
 * An editor's executable can move at an update, so no entry names it.
 *
 * bin/toolgate    a shell script that finds it, even if it moved while the editor was closed
 * bin/runtime     on Windows, a junction to its directory
 */

/** The editor's executable, and how servers are to run on it. */
export interface Runtime extends Pick<Machine, 'platform' | 'userHome' | 'env'> {
  execPath: string;
  memoryMegabytes: number;
}

/** What a client's entry holds. It outlives any window, and so names none of their folders. */
export function entryLaunch(home: Home, { platform, execPath, memoryMegabytes }: Runtime): Launch {
  const bin = dirname(launcherIn(home));
  if (platform !== 'win32')
    return { command: join(bin, 'toolgate'), args: ['--home', home.root], env: {} };
  return {
    ...launchOf({ script: launcherIn(home), home, roots: [], memoryMegabytes }),
    command: join(bin, 'runtime', basename(execPath)),
  };
}

/** Points the entry's command at this runtime. The server must have been installed. */
export async function linkRuntime(home: Home, runtime: Runtime): Promise<Launch> {
  const launch = entryLaunch(home, runtime);
  if (runtime.platform === 'win32')
    await repoint(dirname(launch.command), dirname(runtime.execPath));
  else await replaceIfChanged(launch.command, startScript(launcherIn(home), runtime), 0o700);
  return launch;
}

async function repoint(junction: string, directory: string): Promise<void> {
  const current = await readlink(junction).catch(() => '');
  // Windows may add a separator to the target.
  if (join(current, 'x') === join(directory, 'x')) return;
  await rm(junction, { force: true });
  await symlink(directory, junction, 'junction').catch((error: unknown) => {
    // Otherwise another window was first.
    if (codeOf(error) !== 'EEXIST') throw error;
  });
}

/** A commit or a version in a path, as remote servers, Homebrew and AppImages have. */
const RELEASE = /[0-9a-f]{40}|\d+\.\d+\.\d+/;

/** Where to look for the executable: fixed paths in order, then a pattern split at its `*`s. */
export function runtimePlaces({ execPath, env, userHome }: Runtime): {
  paths: string[];
  pattern?: string[];
} {
  const snap = /^(.*\/snap\/[^/]+)\/x?\d+(\/.+)$/.exec(execPath);
  if (snap) return { paths: [execPath, `${snap[1]}/current${snap[2]}`] };

  // No pattern here: any user can add to the store.
  const inPackage = /^\/nix\/store\/[^/]+(\/.+)$/.exec(execPath)?.[1];
  if (inPackage) {
    const profiles = [
      `${userHome}/.nix-profile`,
      `/etc/profiles/per-user/${posix.basename(userHome)}`,
      '/run/current-system/sw',
    ];
    return { paths: [execPath, ...profiles.map((profile) => profile + inPackage)] };
  }

  // An AppImage's mount goes when the editor closes, and anyone may then take its name in /tmp.
  const image = env.APPDIR && execPath.startsWith(`${env.APPDIR}/`) ? env.APPIMAGE : undefined;
  const path = image ?? execPath;
  return { paths: [path], ...(RELEASE.test(path) && { pattern: path.split(RELEASE) }) };
}

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

function startScript(launcher: string, runtime: Runtime): string {
  const { paths, pattern } = runtimePlaces(runtime);
  const newestMatch = pattern
    ? `
# An update has moved it. Take the newest release that this user installed.
newest=
for path in ${pattern.map(quoted).join('*')}; do
  [ -O "$path" ] && [ -x "$path" ] || continue
  [ -n "$newest" ] && [ "$newest" -nt "$path" ] || newest=$path
done
start "$newest" "$@"
`
    : '';
  return `#!/bin/sh
# Written by MCP Toolgate whenever the editor starts. Runs the server on the editor's runtime.
start() {
  [ -f "$1" ] && [ -x "$1" ] || return
  runtime=$1
  shift
  export ELECTRON_RUN_AS_NODE=1
  exec "$runtime" --max-old-space-size=${runtime.memoryMegabytes} ${quoted(launcher)} "$@"
}

${paths.map((path) => `start ${quoted(path)} "$@"`).join('\n')}
${newestMatch}
start "$(command -v node)" "$@"
echo 'toolgate: the editor that installed this server has moved. Open it once, then restart this client.' >&2
exit 127
`;
}
