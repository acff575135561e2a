import { hash, randomUUID } from 'node:crypto';
import { existsSync, type Stats, statSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import writeFile from 'write-file-atomic';
import type { Config } from '../../config/schema.ts';
import { type Home, makeDirectory, OWNER_ONLY_FILE } from '../home.ts';
import {
  CACHE_VERSION,
  type CacheLabel,
  diskUse,
  evictCacheFile,
  parseLabel,
  pruneCache,
  type StoredLabel,
} from './files.ts';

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
  /** An entry with `label.heldBy` stays in memory; only its label reaches the disk. */
  put(key: string, entry: CacheEntry<Meta>): Promise<void>;
  remove(key: string): Promise<void>;
  /** Drops every variant of the key's resource, for all processes. */
  invalidate(key: string): Promise<void>;
  readonly maxEntryBytes: number;
}

const MEGABYTE = 2 ** 20;
const ENTRY_OVERHEAD_BYTES = 2048;
/** Pruning goes this far under the limit, so that it need not run at every write. */
const PRUNE_TO = 0.9;

const sha256 = (data: string | Buffer) => hash('sha256', data);
const stampOf = (stats: Stats) => `${stats.ino}:${stats.mtimeMs}`;

/**
 * A memory LRU over the shared disk tier. A copy in memory counts only while its file stands
 * unchanged, which is how a clear or an invalidation by another process takes effect here.
 * Whatever cannot be read is a miss.
 */
export function openCache<Meta>(home: Home, limits: Config['cache']): Cache<Meta> {
  const salt = randomUUID();
  const diskBytes = limits.diskMegabytes * MEGABYTE;
  const memory = new LRUCache<string, { entry: CacheEntry<Meta>; stamp: string }>({
    maxSize: Math.floor(limits.memoryMegabytes * MEGABYTE),
    sizeCalculation: ({ entry }) => entry.body.length + ENTRY_OVERHEAD_BYTES,
  });
  let writtenSincePrune = Infinity;

  async function get(path: string): Promise<CacheEntry<Meta> | undefined> {
    const stats = statSync(path, { throwIfNoEntry: false });
    const held = memory.get(path);
    if (stats && held?.stamp === stampOf(stats)) return held.entry;
    memory.delete(path);
    const entry = stats && decode<Meta>(await readFile(path));
    if (entry) memory.set(path, { entry, stamp: stampOf(stats) });
    return entry;
  }

  async function put(path: string, entry: CacheEntry<Meta>): Promise<void> {
    const bytes = encode(entry);
    writtenSincePrune += diskUse(bytes.length);
    if (writtenSincePrune > diskBytes * (1 - PRUNE_TO)) {
      writtenSincePrune = 0;
      await pruneCache(home, diskBytes * PRUNE_TO - bytes.length);
    }
    makeDirectory(dirname(path));
    await writeFile(path, bytes, { mode: OWNER_ONLY_FILE, fsync: false });
    memory.set(path, { entry, stamp: stampOf(statSync(path)) });
  }

  async function remove(path: string): Promise<void> {
    if (existsSync(path)) await rm(path, { force: true });
  }

  return {
    keyFor: (resource, request, confidential) =>
      [home.cache, sha256(resource), sha256(confidential ? salt + request : request)].join(sep),
    get: (key) => get(key).catch(() => undefined),
    put,
    remove: (key) => remove(key).catch(() => memory.clear()),
    invalidate: (key) => evictCacheFile(key).catch(() => memory.clear()),
    maxEntryBytes: diskBytes / 2,
  };
}

function encode({ label, meta, body }: CacheEntry<unknown>): Buffer {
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
