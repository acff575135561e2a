import { unlessAborted } from '../../contract/abort.ts';
import { messageOf } from '../../contract/failure.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Log } from '../../engine/log.ts';
import { redactLine } from '../../policy/redact.ts';
import type { Tokens } from '../../store/tokens.ts';

export interface Health {
  isHealthy: boolean;
  tools: number;
}

interface Options {
  engine: Engine;
  tokens: Tokens;
  profile?: string;
}

export const DOWN: Health = { isHealthy: false, tools: 0 };
/** Under the timeout of the readiness probe in deploy/. */
const CHECK_MS = 2000;

/** All that a caller with no token is told. */
export function healthReport({ isHealthy, tools }: Health, cacheHitRate: number) {
  return { status: isHealthy ? 'UP' : 'DOWN', tools_count: tools, cache_hit_rate: cacheHitRate };
}

/** Finds out whether a call would be served. The reason for a no goes to the log, once. */
export function openHealth({ engine, tokens, profile }: Options, log: Log): () => Promise<Health> {
  let checking: Promise<Health> | undefined;
  let fault: string | undefined;

  async function look(): Promise<number> {
    const tools = await engine.countTools(profile);
    // Throws if they cannot be read, and then nobody gets in.
    tokens.valid();
    const problem = await engine.checkStore();
    if (problem) throw new Error(problem);
    return tools;
  }

  async function check(): Promise<Health> {
    try {
      const tools = await unlessAborted(look(), AbortSignal.timeout(CHECK_MS));
      if (fault !== undefined) log('info', 'healthy again');
      fault = undefined;
      return { isHealthy: true, tools };
    } catch (error) {
      const reason = redactLine(messageOf(error));
      if (reason !== fault) log('error', 'unhealthy', { reason });
      fault = reason;
      return DOWN;
    }
  }

  // Anyone may ask, so those who ask at once share one check.
  return () => (checking ??= check().finally(() => (checking = undefined)));
}
