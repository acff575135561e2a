import { messageOf } from '../contract/failure.ts';
import { isRecord, type Problem } from '../schema/json-schema.ts';
import { FROM_NEXT_START } from './serve.ts';

const FORM = 'redis://host:6379/0, or rediss:// for TLS';

/** The members of the `redis` section. */
export const REDIS = {
  url: {
    type: 'string',
    examples: ['rediss://toolgate@redis.internal:6379/0'],
    default: '',
    description:
      'A Redis or Valkey server in which replicas of the service share limits, the cache and ' +
      `results. Their audit then goes to the log stream. ${FROM_NEXT_START}`,
  },
  secret: {
    type: 'string',
    default: '',
    description: `The entry in \`secrets\` that is the Redis password. ${FROM_NEXT_START}`,
  },
  keyPrefix: {
    type: 'string',
    maxLength: 100,
    default: 'toolgate:',
    description: `Starts every key. Replicas share only under the same prefix. ${FROM_NEXT_START}`,
  },
  resultsMegabytes: {
    type: 'number',
    minimum: 1,
    default: 1024,
    description: `Size of the long results in Redis. Past it, the oldest go. ${FROM_NEXT_START}`,
  },
} as const;

export interface RedisLocation {
  host: string;
  port: number;
  database: number;
  tls: boolean;
  username?: string;
  password?: string;
}

/** Throws a clause that quotes nothing, since any part of a mistyped URL may be a password. */
export function parseRedisUrl(text: string): RedisLocation {
  const url = URL.parse(text.trim());
  if (!url?.hostname || !/^(redis|valkey)s?:$/.test(url.protocol)) {
    throw new Error(`must be like ${FORM}, with any password percent-encoded`);
  }
  if (url.search || url.hash) throw new Error('takes no ? or #. Percent-encode them in a password');
  if (!/^(\/\d{0,5})?$/.test(url.pathname))
    throw new Error('must have a database number as its path');
  return {
    host: url.hostname.replace(/^\[(.*)\]$/, '$1').toLowerCase(),
    port: Number(url.port || 6379),
    database: Number(url.pathname.slice(1)),
    tls: /^(rediss|valkeys):$/.test(url.protocol),
    username: decode(url.username),
    password: decode(url.password),
  };
}

function decode(part: string): string | undefined {
  try {
    return decodeURIComponent(part) || undefined;
  } catch {
    throw new Error('has a stray % in its user or password. Write it as %25');
  }
}

/** Found ahead of the validator, which would quote a URL or a password that is out of place. */
export function problemsInRedis(input: unknown): Problem[] {
  if (!isRecord(input) || input.redis === undefined) return [];
  const problem = (message: string, ...place: string[]) => [
    { place: ['redis', ...place], message },
  ];
  const { redis, secrets } = input;
  if (!isRecord(redis) || Object.keys(redis).some((key) => !Object.hasOwn(REDIS, key))) {
    return problem(`must be an object with only these members: ${Object.keys(REDIS).join(', ')}.`);
  }
  const { url = '', secret = '' } = redis;
  const isNamed = typeof secret === 'string' && isRecord(secrets) && Object.hasOwn(secrets, secret);
  if (secret !== '' && !isNamed) {
    return problem('must be the name of an entry in secrets, like {"redis": {}}.', 'secret');
  }
  if (url === '') return [];
  try {
    const { password } = parseRedisUrl(typeof url === 'string' ? url : '');
    return password && secret ? problem('has a secret and a password in its url. Keep one.') : [];
  } catch (error) {
    return problem(`${messageOf(error)}.`, 'url');
  }
}
