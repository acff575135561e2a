import { parseRedisUrl } from '../config/redis.ts';
import { messageOf } from '../contract/failure.ts';
import type { Log } from '../engine/log.ts';
import { secureContext } from '../net/trust.ts';
import { fixedAddresses, isIpLiteral } from '../policy/address.ts';
import { matches } from '../policy/match.ts';
import { streamAudit } from '../store/audit/stream.ts';
import type { Settings } from '../store/config-file.ts';
import type { Home } from '../store/home.ts';
import { openRedis } from '../store/redis/connection.ts';
import { connect } from '../store/redis/link.ts';
import { redisStore } from '../store/redis/store.ts';
import { secretReader } from '../store/secrets/values.ts';
import type { Store } from '../store/store.ts';

/** Calls wait for the first connection, so a helper that hangs must not hold them for long. */
const SECRET_MS = 5000;

/** The store for settings that have a `redis.url`. It need not be up yet. */
export function replicaStore(home: Home, settings: Settings, log: Log): Store {
  const setting = settings.config.redis;
  const location = parseRedisUrl(setting.url);
  const readSecret = secretReader(home, process.env);
  const secret = settings.secrets.get(setting.secret);

  /** Read for each connection, so that a renewed password or certificate needs no restart. */
  async function credentials() {
    const { host, port } = location;
    const certificate = settings.policy.clientCertificates.find((entry) =>
      matches(entry, { kind: 'send', host, port }, fixedAddresses(host)?.[0]),
    );
    return {
      password: secret
        ? await readSecret(secret, AbortSignal.timeout(SECRET_MS))
        : location.password,
      tls: location.tls
        ? {
            secureContext: secureContext({ settings }, certificate),
            servername: isIpLiteral(host) ? undefined : host,
          }
        : undefined,
    };
  }

  function unusable(error: unknown): never {
    throw new Error(`Redis's credentials cannot be read: ${messageOf(error).replace(/\.$/, '')}`);
  }

  const redis = openRedis(
    async () => connect(location, await credentials().catch(unusable)),
    (fault) => (fault ? log('error', `${fault}.`) : log('info', 'Redis is back.')),
  );
  // A closed log never opens again, and no call is made without it. Only a restart mends that.
  process.stderr.once('error', () => process.exit(1));
  const audit = streamAudit(process.stderr);
  return redisStore({ redis, setting, home, audit, warn: (message) => log('warn', message) });
}
