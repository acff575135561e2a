import type { Redis } from './connection.ts';

/*
 * A set of hashes that is bounded in size and age, whatever Redis's own eviction is set to.
 *
 * Beside the items stand `order`, a sorted set of their keys by last use, and `sizes`, a hash with
 * the bytes of each and the total. All of them expire, so a prefix that is given up leaves nothing.
 */

export interface Shelf {
  /** Sets fields of an item, and drops the least recently used items that no longer fit. */
  put(item: string, fields: Record<string, string | Buffer>): Promise<void>;
  get(item: string, fields: string[]): Promise<(Buffer | null)[]>;
  /** Counts as a use. Gives the field `tag` and, unless that is as `known`, the field `value`. */
  use(item: string, tag: string, known: string, value: string): Promise<(Buffer | null)[]>;
  drop(item: string): Promise<void>;
  dropFields(item: string, fields: string[]): Promise<void>;
  clear(): Promise<void>;
}

const PRELUDE = `
local order, sizes, item, keepMs = KEYS[1], KEYS[2], KEYS[3], ARGV[1]
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local function grow(key, bytes)
  redis.call('HINCRBY', sizes, key, bytes)
  redis.call('HINCRBY', sizes, 'total', bytes)
end
local function sizeOf(field)
  -- A field takes more than its value.
  return redis.call('HEXISTS', item, field) * 256 + redis.call('HSTRLEN', item, field)
end
local function drop(key)
  redis.call('UNLINK', key)
  redis.call('ZREM', order, key)
  local size = redis.call('HGET', sizes, key)
  if size then grow(key, 0 - size) end
  redis.call('HDEL', sizes, key)
end
local function touch()
  redis.call('PEXPIRE', item, keepMs)
  redis.call('ZADD', order, now, item)
  redis.call('PEXPIRE', order, keepMs)
  redis.call('PEXPIRE', sizes, keepMs)
end
local function prune(room)
  while true do
    local oldest = redis.call('ZRANGE', order, 0, 0, 'WITHSCORES')
    if not oldest[1] then return redis.call('DEL', sizes) end
    local fits = tonumber(redis.call('HGET', sizes, 'total') or 0) <= room
    if fits and now - oldest[2] < keepMs * 1000 then return end
    drop(oldest[1])
  end
end`;

/** The first write is one that a full Redis refuses, so the shelf never takes it past its limit. */
const PUT = `${PRELUDE}
local counted = redis.call('HINCRBY', sizes, item, 0)
-- Redis has evicted it, or it has expired.
if redis.call('EXISTS', item) == 0 then grow(item, 0 - counted) end
for index = 3, #ARGV, 2 do
  local before = sizeOf(ARGV[index])
  redis.call('HSET', item, ARGV[index], ARGV[index + 1])
  grow(item, sizeOf(ARGV[index]) - before)
end
touch()
prune(tonumber(ARGV[2]))`;

const USE = `${PRELUDE}
local tag = redis.call('HGET', item, ARGV[2])
if not tag then return {} end
touch()
if tag == ARGV[3] then return {tag} end
return {tag, redis.call('HGET', item, ARGV[4])}`;

const DROP_FIELDS = `${PRELUDE}
for index = 2, #ARGV do
  local size = sizeOf(ARGV[index])
  if redis.call('HDEL', item, ARGV[index]) == 1 then grow(item, 0 - size) end
end`;

const GET = `return redis.call('HMGET', KEYS[3], unpack(ARGV, 2))`;
const DROP = `${PRELUDE}\ndrop(item)`;
const CLEAR = `${PRELUDE}\nprune(-math.huge)`;

export function openShelf(redis: Redis, name: string, maxBytes: number, keepMs: number): Shelf {
  const run = <Reply>(script: string, item: string, args: (string | number | Buffer)[] = []) =>
    redis.run<Reply>(
      script,
      [`${name}:order`, `${name}:sizes`, `${name}:${item}`],
      [keepMs, ...args],
    );

  return {
    put: (item, fields) => run(PUT, item, [maxBytes, ...Object.entries(fields).flat()]),
    get: (item, fields) => run(GET, item, fields),
    use: (item, ...args) => run(USE, item, args),
    drop: (item) => run(DROP, item),
    dropFields: (item, fields) => run(DROP_FIELDS, item, fields),
    clear: () => run(CLEAR, ''),
  };
}
