import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { codeOf, messageOf } from '../contract/failure.ts';
import { lazy } from '../contract/lazy.ts';
import { type AuditWriter, openAuditWriter } from './audit/writer.ts';
import type { Cache } from './cache/cache.ts';
import { type Home, makeDirectory } from './home.ts';
import { type Limiter, openLimiter } from './limits.ts';
import type { Results } from './results.ts';

export type OpenCache = <Meta>(limits: Config['cache']) => Promise<Cache<Meta>>;

/** What servers keep in common: in the home on one machine, or in Redis for replicas. */
export interface Store {
  audit: AuditWriter;
  limiter: Limiter;
  cache: OpenCache;
  results(this: void, owner?: string): Promise<Results>;
  /** Resolves once other machines can read the results whose handles are in a reply. Never rejects. */
  share?(reply: object): Promise<void>;
  /** What would have a call refused now, if anything. */
  check(this: void): Promise<string | undefined>;
  close(): Promise<void>;
}

export function homeStore(home: Home): Store {
  const audit = openAuditWriter(home);
  const limiter = openLimiter(home);
  const results = lazy(async () => (await import('./results.ts')).resultsByOwner(home));
  return {
    audit,
    limiter,
    cache: async (limits) => (await import('./cache/disk.ts')).openCache(home, limits),
    results: async (owner) => (await results())(owner),
    check: async () =>
      whyUnwritable('The audit', home.audit) ?? whyUnwritable('Rate limits', home.limits),
    async close() {
      limiter.close();
      audit.close();
    },
  };
}

/** Only a real write shows a full disk. */
function whyUnwritable(what: string, directory: string): string | undefined {
  const probe = join(directory, `probe-${process.pid}`);
  try {
    makeDirectory(directory);
    try {
      writeFileSync(probe, '\n');
    } finally {
      rmSync(probe, { force: true });
    }
    return undefined;
  } catch (error) {
    return `${what} cannot be written to the home directory (${codeOf(error) ?? messageOf(error)}).`;
  }
}
