import { randomBytes } from 'node:crypto';
import type { Rate } from '../../config/rate.ts';
import type { Admission } from '../tickets.ts';
import type { Redis } from './connection.ts';

/**
 * A sliding window: a sorted set with a ticket for each admitted call, scored in microseconds by
 * Redis's own clock. The first write is a removal, after which Redis lets a script go on even if
 * its memory is full.
 */
const TAKE = `
local count, window, wanted = tonumber(ARGV[1]), ARGV[2] * 1000, tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
-- These were taken before the clock was set back.
redis.call('ZREMRANGEBYSCORE', KEYS[1], now + 1e6, '+inf')
local used = redis.call('ZCARD', KEYS[1])
local admitted = math.max(0, math.min(wanted, count - used))
for index = 1, admitted do redis.call('ZADD', KEYS[1], now, ARGV[4] .. index) end
if admitted > 0 then redis.call('PEXPIRE', KEYS[1], ARGV[2] + 1000) end
if admitted == wanted then return {admitted, 0} end
local place = used + admitted - count
local blocking = redis.call('ZRANGE', KEYS[1], place, place, 'WITHSCORES')[2]
return {admitted, math.ceil((blocking + window - now) / 1000)}`;

export function redisTickets(redis: Redis, prefix: string) {
  const owner = randomBytes(8).toString('base64url');
  let batches = 0;

  return async function take(
    key: string,
    { count, windowMs }: Rate,
    wanted: number,
  ): Promise<Admission> {
    const [admitted, retryAfterMs] = await redis.run<[number, number]>(
      TAKE,
      [`${prefix}:${windowMs}:${key}`],
      [count, windowMs, wanted, `${owner}${batches++}.`],
    );
    return { admitted, retryAfterMs };
  };
}
