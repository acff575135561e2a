import type { Config } from '../../config/schema.ts';
import { STDIO_CALLER } from '../../contract/caller.ts';
import type { ServerStatus } from '../../contract/messages.ts';
import { createEngine } from '../../engine/engine.ts';
import { usable } from '../../engine/parts.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { settledWithin } from '../../store/process/tree.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';
import type { Launch } from './client.ts';

/** How long a command waits for a hosted server to say what it offers. */
const LISTING_MS = 15_000;

const engineOn = (home: Home, roots?: string[]) =>
  createEngine({ home, roots, tools: BUILT_IN_TOOLS, log: () => {}, env: process.env });

/** What a server on this home would report, without starting one. */
export function inspect(home: Home, roots?: string[]): Promise<ServerStatus> {
  return engineOn(home, roots).status();
}

/** The same, after running for a moment the hosted servers that have never been listed. */
export async function inspectListed({ home, roots, profile }: Launch): Promise<ServerStatus> {
  const engine = engineOn(home, roots);
  try {
    const starts = Object.entries((await engine.status()).servers)
      .filter(([, { listed }]) => !listed)
      .map(([key]) => engine.startServer(key, { ...STDIO_CALLER, profile }));
    await settledWithin(LISTING_MS, Promise.allSettled(starts));
    return await engine.status();
  } finally {
    await engine.close();
  }
}

/** Throws if the settings are broken. */
export async function configIn(home: Home): Promise<Config> {
  return usable(home, await openConfigFile(home).read()).config;
}
