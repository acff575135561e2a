import type { Config } from '../../config/schema.ts';
import { STDIO_CALLER } from '../../contract/caller.ts';
import type { ServerStatus } from '../../contract/messages.ts';
import { usable } from '../../engine/parts.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { settledWithin } from '../../store/process/tree.ts';
import { withEngine } from './engine.ts';
import type { Launch } from './launch.ts';

/** How long a command waits for a hosted server to say what it offers. */
const LISTING_MS = 15_000;

/** What a server on this home would report, without starting one. */
export function inspect(home: Home, roots: string[] = []): Promise<ServerStatus> {
  return withEngine({ home, roots }, (engine) => engine.status());
}

/** The same, after running for a moment the hosted servers that have never been listed. */
export function inspectListed(launch: Launch): Promise<ServerStatus> {
  return withEngine(launch, async (engine) => {
    const starts = Object.entries((await engine.status()).servers)
      .filter(([, { listed }]) => !listed)
      .map(([key]) => engine.startServer(key, { ...STDIO_CALLER, profile: launch.profile }));
    await settledWithin(LISTING_MS, Promise.allSettled(starts));
    return engine.status();
  });
}

/** Throws if the settings are broken. */
export async function configIn(home: Home): Promise<Config> {
  return usable(home, await openConfigFile(home).read()).config;
}
