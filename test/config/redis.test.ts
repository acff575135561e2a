import { expect, test } from 'vitest';
import { checkConfig } from '../../src/config/parse.ts';
import { parseRedisUrl } from '../../src/config/redis.ts';
import { fc } from '../support/property.ts';

test.each([
  ['redis://cache', { host: 'cache', port: 6379, database: 0, tls: false }],
  [
    'valkeys://me@[::1]:7000/2',
    { host: '::1', port: 7000, database: 2, tls: true, username: 'me' },
  ],
])('%s is read', (url, location) => {
  expect(parseRedisUrl(url)).toEqual(location);
});

test('any password survives percent-encoding', () => {
  const survives = fc.property(fc.string({ minLength: 1, unit: 'grapheme' }), (password) => {
    expect(parseRedisUrl(`rediss://:${encodeURIComponent(password)}@cache`).password).toBe(
      password,
    );
  });
  fc.assert(survives);
});

test.each([
  ['redis://:hunter2@cache', /must be an object/],
  [{ password: 'hunter2' }, /only these members: url, secret/],
  [{ url: ['redis://:hunter2@cache'] }, /must be like redis:/],
  [{ url: 'https://:hunter2@cache' }, /must be like redis:/],
  [{ url: 'redis://:hunter2/x@cache' }, /percent-encoded/],
  [{ url: 'redis://:hunter2%@cache' }, /stray %/],
  [{ url: 'redis://cache?password=hunter2' }, /takes no \?/],
  [{ url: 'redis://cache/hunter2' }, /database number/],
  [{ url: 'redis://cache', secret: 'hunter2' }, /name of an entry in secrets/],
  [{ url: 'redis://:hunter2@cache', secret: 'redis' }, /Keep one/],
])('%j is refused, and not quoted', (redis, message) => {
  const outcome = checkConfig({ redis, secrets: { redis: {} } });
  expect(outcome).toMatchObject({ problems: [{ message: expect.stringMatching(message) }] });
  expect(JSON.stringify(outcome)).not.toContain('hunter2');
});
