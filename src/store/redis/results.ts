import { LRUCache } from 'lru-cache';
import { Failure, messageOf } from '../../contract/failure.ts';
import type { Home } from '../home.ts';
import { type Elsewhere, handlesIn, KEEP_MS, readSealed, resultsByOwner } from '../results.ts';
import type { Redis } from './connection.ts';
import { openShelf } from './shelf.ts';

/*
 * A tool writes a result as fast as it arrives, and cannot wait for a network. So it goes to this
 * replica's disk first, and is copied to Redis piece by piece, still encrypted, before a reply gives
 * out its handle. A result whose handle no caller sees is never copied.
 */

const PIECE_BYTES = 64 * 1024;
const PIECES_AT_ONCE = 8;
const MAX_UNSHARED = 10_000;

export function redisResults(redis: Redis, name: string, home: Home, maxBytes: number) {
  const shelf = openShelf(redis, name, maxBytes, KEEP_MS);
  const unshared = new LRUCache<
    string,
    { item: string; mentions: string[]; copying?: Promise<void> }
  >({
    max: MAX_UNSHARED,
  });

  async function copy(item: string): Promise<void> {
    for (let offset = 0; ; offset += PIECES_AT_ONCE * PIECE_BYTES) {
      const part = await readSealed(home, item, offset, PIECES_AT_ONCE * PIECE_BYTES);
      if (!part) return;
      const { bytes, size } = part;
      if (size > maxBytes) throw new Error('it is larger than redis.resultsMegabytes');
      const fields: Record<string, string | Buffer> = {};
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
        fields[(offset + at) / PIECE_BYTES] = bytes.subarray(at, at + PIECE_BYTES);
      }
      // A result with no size is not there yet.
      if (offset + bytes.length >= size) return shelf.put(item, { ...fields, size: String(size) });
      await shelf.put(item, fields);
    }
  }

  async function share(handle: string): Promise<void> {
    const result = unshared.get(handle);
    if (!result) return;
    await Promise.all(result.mentions.map(share));
    // After a failure, the next reply with this handle tries again.
    await (result.copying ??= copy(result.item).finally(() => (result.copying = undefined)));
    unshared.delete(handle);
  }

  const read: Elsewhere['read'] = async (item, offset, length) => {
    const [stated] = await shelf.get(item, ['size']);
    if (!stated) return undefined;
    const size = Number(stated.toString());
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset)));
    for (let filled = 0; filled < bytes.length; ) {
      const first = Math.floor((offset + filled) / PIECE_BYTES);
      const count = Math.min(
        PIECES_AT_ONCE,
        Math.ceil((offset + bytes.length) / PIECE_BYTES) - first,
      );
      const numbers = Array.from({ length: count }, (_, index) => String(first + index));
      for (const piece of await shelf.get(item, numbers)) {
        const copied = piece?.copy(bytes, filled, (offset + filled) % PIECE_BYTES);
        if (!copied) return undefined;
        filled += copied;
      }
    }
    return { bytes, size };
  };

  return {
    byOwner: resultsByOwner(home, {
      created(handle, item, whole) {
        const mentions = whole ? handlesIn(whole).filter((other) => unshared.has(other)) : [];
        unshared.set(handle, { item, mentions });
      },
      read: (...range) =>
        read(...range).catch((error: unknown) => {
          const message = `The result cannot be read now (${messageOf(error)}). Retry in a few seconds.`;
          throw new Failure('FAILED', message);
        }),
    }),
    async share(reply: object): Promise<void> {
      if (unshared.size === 0) return;
      const text = JSON.stringify([reply, reply instanceof Error && reply.message]);
      await Promise.all(handlesIn(text).map(share));
    },
  };
}
