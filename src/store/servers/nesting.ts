import { existsSync, realpathSync } from 'node:fs';
import { delimiter } from 'node:path';
import type { Home } from '../home.ts';

/** The homes of the Toolgates above a process. It passes through any wrapper, as no check of `command` could. */
const HOSTED_BY = 'TOOLGATE_HOSTED_BY';

const placeOf = ({ root }: Home) => (existsSync(root) ? realpathSync(root) : root);
const homesIn = (env: NodeJS.ProcessEnv) => env[HOSTED_BY]?.split(delimiter) ?? [];

/** For the environment of a hosted server. */
export function nestingMark(home: Home, env: NodeJS.ProcessEnv): Record<string, string> {
  return { [HOSTED_BY]: [...homesIn(env), placeOf(home)].join(delimiter) };
}

/** Such a process would read the same settings, and so start itself without end. */
export function hostsItself(home: Home, env: NodeJS.ProcessEnv): boolean {
  return HOSTED_BY in env && homesIn(env).includes(placeOf(home));
}
