import { mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { codeOf } from '../contract/failure.ts';

/** The directory that all copies of the server share. Its parts are made when first written. */
export type Home = ReturnType<typeof homeAt>;

export const OWNER_ONLY_FILE = 0o600;
export const CLI_HOME = '~/.toolgate/cli';

/** For paths from settings and client entries, which no shell has seen. */
export function expandTilde(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

export function homeAt(directory: string) {
  const root = resolve(expandTilde(directory));
  return {
    root,
    config: join(root, 'config.json'),
    paused: join(root, 'paused'),
    audit: join(root, 'audit'),
    limits: join(root, 'limits', 'v1'),
    cache: join(root, 'cache'),
    live: join(root, 'live', 'v1'),
    questions: join(root, 'questions', 'v1'),
    grants: join(root, 'grants', 'v1'),
    trusted: join(root, 'trusted', 'v1'),
    catalog: join(root, 'catalog', 'v1'),
    serverStates: join(root, 'servers', 'states', 'v1'),
    serverRestarts: join(root, 'servers', 'restarts', 'v1'),
    serverLogs: join(root, 'servers', 'logs'),
    pins: join(root, 'pins', 'v1'),
    secrets: join(root, 'secrets'),
    tokens: join(root, 'tokens', 'v1'),
    results: join(root, 'results', 'v1'),
  } as const;
}

/** Each editor has a home of its own, named by its URI scheme. */
export function defaultHome(owner: string): Home {
  return homeAt(join(homedir(), '.toolgate', owner));
}

export function makeDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** The names in a directory; none if it has not been made, or another process just removed it. */
export function namesIn(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return mayBeOurs(error, process.platform);
  }
}

/**
 * Of a process that could not be signalled. Windows refuses this for a client that the same user
 * runs as administrator. Elsewhere a refusal means that the id has gone to another user.
 */
export function mayBeOurs(error: unknown, platform: NodeJS.Platform): boolean {
  return platform === 'win32' && codeOf(error) === 'EPERM';
}
