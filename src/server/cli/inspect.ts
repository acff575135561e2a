import type { ServerStatus } from '../../contract/messages.ts';
import { createEngine } from '../../engine/engine.ts';
import type { Home } from '../../store/home.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';

/** What a server on this home would report, without starting one. */
export function inspect(home: Home): Promise<ServerStatus> {
  return createEngine({ home, tools: BUILT_IN_TOOLS, log: () => {}, env: process.env }).status();
}
