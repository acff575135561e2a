import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { defaultConfig } from '../../src/config/parse.ts';
import { openCache } from '../../src/store/cache/disk.ts';
import { clearCache, listCacheFiles } from '../../src/store/cache/files.ts';
import { scratchHome } from '../support/home.ts';

const open = (home, limits = {}) => openCache(home, { ...defaultConfig().cache, ...limits });

function entry(body, heldBy = undefined) {
  const label = { url: 'u', status: 200, bytes: body.length, storedAt: 1, freshUntil: 2, heldBy };
  return { label, meta: { line: 'a\nb' }, body: Buffer.from(body) };
}

test('another process reads what one stored, under SHA-256 names', async () => {
  const home = scratchHome();
  const key = open(home).keyFor('resource', 'request', false);
  await open(home).put(key, entry('one\ntwo'));
  expect(await open(home).get(key)).toMatchObject({
    meta: { line: 'a\nb' },
    body: Buffer.from('one\ntwo'),
  });
  expect(key).toMatch(/[\\/][\da-f]{64}[\\/][\da-f]{64}$/);
});

test('an entry that is removed leaves no folder behind', async () => {
  const home = scratchHome();
  const cache = open(home);
  const key = cache.keyFor('resource', 'request', false);
  await cache.put(key, entry('body'));
  await cache.remove(key);
  expect(readdirSync(home.cache)).toEqual([]);
});

test('a confidential entry stays in memory, yet another process can invalidate or clear it', async () => {
  const home = scratchHome();
  const [ours, theirs] = [open(home), open(home)];
  const key = ours.keyFor('resource', 'request', true);
  for (const drop of [
    () => theirs.invalidate(theirs.keyFor('resource', 'other', false)),
    () => clearCache(home),
  ]) {
    await ours.put(key, entry('private', process.pid));
    expect(readFileSync(key, 'utf8')).not.toContain('private');
    expect(await theirs.get(key)).toBeUndefined();
    expect(await ours.get(key)).toBeDefined();
    await drop();
    expect(await ours.get(key)).toBeUndefined();
  }
});

test('memory is bounded in bytes, and the least recently used entry goes', async () => {
  const cache = open(scratchHome(), { memoryMegabytes: 1 });
  const [a, b, c] = ['a', 'b', 'c'].map((name) => cache.keyFor(name, name, true));
  const large = entry('x'.repeat(400_000), process.pid);
  await cache.put(a, large);
  await cache.put(b, large);
  await cache.get(a);
  await cache.put(c, large);
  expect(await Promise.all([a, b, c].map((key) => cache.get(key)))).toEqual([
    large,
    undefined,
    large,
  ]);
});

test('the disk is bounded in bytes, and keeps the newest entry', async () => {
  const home = scratchHome();
  const cache = open(home, { diskMegabytes: 1 });
  const keys = Array.from({ length: 40 }, (_, index) => cache.keyFor(`${index}`, '', false));
  for (const key of keys) await cache.put(key, entry('x'.repeat(90_000)));
  const files = listCacheFiles(home);
  expect(files.reduce((sum, { size }) => sum + size, 0)).toBeLessThanOrEqual(2 ** 20);
  expect(files.map(({ path }) => path)).toContain(keys.at(-1));
});
