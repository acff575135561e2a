import { hash, randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Config } from '../../config/schema.ts';
import { CACHE_VERSION, type CacheLabel, parseLabel, type StoredLabel } from './files.ts';

export interface CacheEntry<Meta> {
  label: CacheLabel;
  /** Survives a trip through JSON. */
  meta: Meta;
  body: Buffer;
}

export interface Cache<Meta> {
  /** Where an entry goes. With `confidential`, the key cannot be used to test guesses at `request`. */
  keyFor(resource: string, request: string, confidential: boolean): string;
  get(key: string): Promise<CacheEntry<Meta> | undefined>;
  /** An entry with `label.heldBy` stays in memory; at most its label leaves the process. */
  put(key: string, entry: CacheEntry<Meta>): Promise<void>;
  remove(key: string): Promise<void>;
  /** Drops every variant of the key's resource, for all processes. */
  invalidate(key: string): Promise<void>;
  readonly maxEntryBytes: number;
}

/** The part of the cache that all processes see. A stamp changes whenever its entry does. */
export interface SharedTier {
  /** Takes two hashes. */
  keyFor(resource: string, request: string): string;
  /** Leaves out the bytes if the stamp is the `known` one. */
  read(key: string, known?: string): Promise<{ stamp: string; bytes?: Buffer } | undefined>;
  /** Returns the new stamp. */
  write(key: string, entry: CacheEntry<unknown>): Promise<string>;
  remove(key: string): Promise<void>;
  invalidate(key: string): Promise<void>;
}

const MEGABYTE = 2 ** 20;
const ENTRY_OVERHEAD_BYTES = 2048;

const sha256 = (data: string | Buffer) => hash('sha256', data);

/**
 * A memory LRU over the shared tier. A copy in memory counts only while its stamp there stands
 * unchanged, which is how a clear or an invalidation by another process takes effect here.
 * Whatever cannot be read is a miss.
 */
export function cacheOver<Meta>(tier: SharedTier, limits: Config['cache']): Cache<Meta> {
  const salt = randomUUID();
  const memory = new LRUCache<string, { entry: CacheEntry<Meta>; stamp: string }>({
    maxSize: Math.floor(limits.memoryMegabytes * MEGABYTE),
    sizeCalculation: ({ entry }) => entry.body.length + ENTRY_OVERHEAD_BYTES,
  });

  async function get(key: string): Promise<CacheEntry<Meta> | undefined> {
    const held = memory.get(key);
    const found = await tier.read(key, held?.stamp);
    if (found && found.stamp === held?.stamp) return held.entry;
    // A put may have ended meanwhile, with an entry that only memory holds.
    const latest = memory.peek(key);
    if (found && found.stamp === latest?.stamp) return latest.entry;
    if (latest === held) memory.delete(key);
    const entry = found?.bytes && decode<Meta>(found.bytes);
    if (entry) memory.set(key, { entry, stamp: found.stamp });
    return entry;
  }

  return {
    keyFor: (resource, request, confidential) =>
      tier.keyFor(sha256(resource), sha256(confidential ? salt + request : request)),
    get: (key) => get(key).catch(() => undefined),
    async put(key, entry) {
      memory.set(key, { entry, stamp: await tier.write(key, entry) });
    },
    remove: (key) => tier.remove(key).catch(() => memory.clear()),
    invalidate: (key) => tier.invalidate(key).catch(() => memory.clear()),
    maxEntryBytes: (limits.diskMegabytes * MEGABYTE) / 2,
  };
}

export function encode({ label, meta, body }: CacheEntry<unknown>): Buffer {
  const parts = label.heldBy ? [] : [Buffer.from(`${JSON.stringify(meta)}\n`), body];
  const payload = Buffer.concat(parts);
  const stored: StoredLabel = { v: CACHE_VERSION, ...label, checksum: sha256(payload) };
  return Buffer.concat([Buffer.from(`${JSON.stringify(stored)}\n`), payload]);
}

function decode<Meta>(bytes: Buffer): CacheEntry<Meta> | undefined {
  const label = parseLabel(bytes);
  const payload = bytes.subarray(bytes.indexOf('\n') + 1);
  if (!label || label.heldBy || label.checksum !== sha256(payload)) return undefined;
  const metaEnd = payload.indexOf('\n');
  const meta = JSON.parse(payload.toString('utf8', 0, metaEnd)) as Meta;
  return { label, meta, body: payload.subarray(metaEnd + 1) };
}
