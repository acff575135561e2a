import type { Config } from '../../config/schema.ts';
import { messageOf } from '../../contract/failure.ts';
import type { StreamAudit } from '../audit/stream.ts';
import { cacheOver } from '../cache/cache.ts';
import type { Home } from '../home.ts';
import { limiterOver } from '../limits.ts';
import type { Store } from '../store.ts';
import { redisTiers } from './cache.ts';
import type { Redis } from './connection.ts';
import { redisResults } from './results.ts';
import { redisTickets } from './tickets.ts';

const MEGABYTE = 2 ** 20;

export interface RedisStoreParts {
  redis: Redis;
  setting: Config['redis'];
  /** Where results wait to be copied. */
  home: Home;
  audit: StreamAudit;
  warn(this: void, message: string): void;
}

/** The store of one replica among several. */
export function redisStore({ redis, setting, home, audit, warn }: RedisStoreParts): Store {
  const named = (part: string) => `${setting.keyPrefix}${part}:v1`;
  const take = redisTickets(redis, named('limits'));
  const tierOf = redisTiers(redis, named('cache'));
  const results = redisResults(redis, named('results'), home, setting.resultsMegabytes * MEGABYTE);

  return {
    audit,
    limiter: limiterOver({ take, close() {} }, 'Retry in a few seconds.'),
    cache: async (limits) => cacheOver(tierOf(limits.diskMegabytes * MEGABYTE), limits),
    results: async (owner) => results.byOwner(owner),
    share: (reply) =>
      results.share(reply).catch((error: unknown) => {
        // The call has had its effect, so its caller must still hear of it.
        warn(`A result can be read only on this replica: ${messageOf(error)}.`);
      }),
    // A PING would pass on a read-only replica, and for a user who may run no script.
    check: () =>
      take('check', { count: 1, windowMs: 1000 }, 1).then(
        () => audit.check(),
        (error: unknown) => `${messageOf(error)}.`,
      ),
    async close() {
      redis.close();
      audit.close();
    },
  };
}
