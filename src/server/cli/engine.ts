import { createEngine, type Engine } from '../../engine/engine.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';
import type { Launch } from './launch.ts';

/** The server's engine, in the command's own process. It is closed when `use` ends. */
export async function withEngine<T>(
  { home, roots }: Pick<Launch, 'home' | 'roots'>,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const { env } = process;
  const engine = createEngine({ home, roots, tools: BUILT_IN_TOOLS, log: () => {}, env });
  try {
    return await use(engine);
  } finally {
    await engine.close();
  }
}
