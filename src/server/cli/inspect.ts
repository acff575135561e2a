import type { Config } from '../../config/schema.ts';
import type { ServerStatus } from '../../contract/messages.ts';
import { createEngine } from '../../engine/engine.ts';
import { usable } from '../../engine/parts.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';

/** What a server on this home would report, without starting one. */
export function inspect(home: Home, roots?: string[]): Promise<ServerStatus> {
  return createEngine({
    home,
    roots,
    tools: BUILT_IN_TOOLS,
    log: () => {},
    env: process.env,
  }).status();
}

/** Throws if the settings are broken. */
export async function configIn(home: Home): Promise<Config> {
  return usable(home, await openConfigFile(home).read()).config;
}
