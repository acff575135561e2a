import type { ServerStatus } from '../../contract/messages.ts';
import { createEngine } from '../../engine/engine.ts';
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
