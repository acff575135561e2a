import { randomBytes } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { checkConfig } from '../../src/config/parse.ts';
import { replicaStore } from '../../src/server/replica.ts';
import { toSettings } from '../../src/store/config-file.ts';
import { scratchHome } from '../support/home.ts';
import { fc } from '../support/property.ts';
import { eventually } from '../support/service.ts';
import { startRedis } from './support/redis.ts';

async function storeOn({ url }, more = {}) {
  const { value: config }: any = checkConfig({ redis: { url, ...more } });
  const { value: settings }: any = await toSettings(config);
  const logged = [];
  const store = replicaStore(scratchHome(), settings, (_level, message) => logged.push(message));
  onTestFinished(() => store.close());
  const admits = (limit) =>
    store.limiter.enforce('rateLimits', 'tool', limit).then(
      () => true,
      () => false,
    );
  return {
    ...store,
    logged,
    admits,
    cache: await store.cache({ ...config.cache, diskMegabytes: 1 }),
  };
}

const entryOf = (bytes) => ({
  label: { url: 'u', status: 200, bytes, storedAt: 0, freshUntil: 0 },
  meta: {},
  body: randomBytes(bytes),
});

test('no second holds more calls than the limit, and refusals use none of it', async () => {
  const redis = await startRedis();
  const stores = [await storeOn(redis), await storeOn(redis)];
  const admitted = [];
  async function press({ admits }) {
    while (admitted.length < 16) {
      const asked = performance.now();
      if (await admits('5/s')) admitted.push({ asked, answered: performance.now() });
      else await setTimeout(5);
    }
  }
  await Promise.all(stores.map(press));
  for (const { asked } of admitted) {
    const within = admitted.filter((call) => call.asked >= asked && call.answered < asked + 995);
    expect(within.length).toBeLessThanOrEqual(5);
  }
});

test('another prefix or database is another store', async () => {
  const redis = await startRedis();
  const stores = [[redis], [redis, { keyPrefix: 'other:' }], [{ url: `${redis.url}/1` }], [redis]];
  const outcomes = [];
  for (const [place, more] of stores)
    outcomes.push(await (await storeOn(place as any, more)).admits('1/h'));
  expect(outcomes).toEqual([true, true, true, false]);
});

test('the cache keeps to its size, dropping what was used least recently', async () => {
  const redis = await startRedis();
  const { cache } = await storeOn(redis);
  const [first, second, third] = ['a', 'b', 'c'].map((name) => cache.keyFor(name, '', false));
  await cache.put(first, entryOf(400_000));
  await cache.put(second, entryOf(400_000));
  await cache.put(second, entryOf(400_000));
  await cache.get(first);
  await cache.put(third, entryOf(400_000));
  const found = await Promise.all([first, second, third].map((key) => cache.get(key)));
  expect(found.map(Boolean)).toEqual([true, false, true]);

  await cache.remove(first);
  await cache.invalidate(third);
  expect(await redis.ask('HGET', 'toolgate:cache:v1:sizes', 'total')).toBe('0');
});

test('any range of a result reads the same on another replica', async () => {
  const redis = await startRedis();
  const [here, there] = [await storeOn(redis), await storeOn(redis)];
  for (const size of [0, 65_536, 524_288, 1_200_001]) {
    const whole = randomBytes(size);
    const handle = (await here.results()).save(whole);
    await here.share({ handle });
    const place = fc.oneof(
      fc.nat(size + 9),
      fc.nat(20).map((piece) => piece * 65_536),
    );
    const reads = fc.asyncProperty(place, place, async (offset, length) => {
      const part = await (await there.results()).read(handle, offset, length);
      expect(part.size).toBe(size);
      expect(part.bytes.equals(whole.subarray(offset, offset + length))).toBe(true);
    });
    await fc.assert(reads, { numRuns: 40 });
  }
});

test('results are copied only if a reply leads to them, and the oldest make room', async () => {
  const redis = await startRedis();
  const [here, there] = [await storeOn(redis, { resultsMegabytes: 1 }), await storeOn(redis)];
  const [mine, theirs] = [await here.results(), await there.results()];
  const [unseen, inner, newer, huge] = [9, 6e5, 6e5, 2e6].map((size) =>
    mine.save(randomBytes(size)),
  );
  await here.share({ handle: mine.save(Buffer.from(`see ${inner}`)) });
  expect((await theirs.read(inner)).size).toBe(6e5);
  await here.share({ newer, huge });
  await here.share({ newer });
  expect((await theirs.read(newer)).size).toBe(6e5);
  for (const gone of [unseen, inner, huge])
    await expect(theirs.read(gone)).rejects.toThrow('unknown');
  expect(here.logged).toEqual([expect.stringContaining('larger than redis.resultsMegabytes')]);
});

test('a full Redis takes no more entries, and still counts limits', async () => {
  const redis = await startRedis();
  const { cache, admits } = await storeOn(redis);
  await redis.ask('CONFIG', 'SET', 'maxmemory', '1');
  await expect(cache.put(cache.keyFor('a', '', false), entryOf(9))).rejects.toThrow('OOM');
  expect([await admits('1/h'), await admits('1/h')]).toEqual([true, false]);
});

test('a closed connection is replaced with no fault, and a read-only server fails the check', async () => {
  const [redis, primary] = [await startRedis(), await startRedis()];
  const { check, logged } = await storeOn(redis);
  await check();
  await redis.ask('CONFIG', 'SET', 'timeout', '1');
  const clients = async () => /cmd=eval/.exec(await redis.ask('CLIENT', 'LIST'));
  const first = (await clients()).input.match(/^id=\d+ /)[0];
  await eventually(async () => expect((await clients()).input).not.toContain(first));
  await redis.ask('CONFIG', 'SET', 'timeout', '0');
  await eventually(async () => expect(await clients()).not.toBeNull());
  expect([await check(), logged]).toEqual([undefined, []]);

  await redis.ask('REPLICAOF', '127.0.0.1', `${primary.port}`);
  expect(await check()).toMatch(/^Redis answers READONLY/);
  await redis.ask('REPLICAOF', 'NO', 'ONE');
  await eventually(async () => expect(await check()).toBeUndefined());
});

test('a user with the rights that the manual lists can do everything', async () => {
  const redis = await startRedis();
  const rights = '+eval +select +time +exists +del +unlink +pexpire +@hash +@sortedset'.split(' ');
  await redis.ask('ACL', 'SETUSER', 'toolgate', 'on', '>pw', '~toolgate:*', ...rights);
  const store = await storeOn({ url: `redis://toolgate:pw@127.0.0.1:${redis.port}/1` });
  const key = store.cache.keyFor('a', '', false);
  await store.cache.put(key, entryOf(9));
  expect(await store.cache.get(key)).toBeDefined();
  await store.cache.invalidate(key);
  expect([await store.check(), await redis.ask('ACL', 'LOG')]).toEqual([undefined, '']);
});
