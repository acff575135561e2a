import { open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isRecord } from '../../schema/json-schema.ts';
import { statListed } from '../held-files.ts';
import { type Home, namesIn } from '../home.ts';

/*
 * cache/<SHA-256 of the resource>/<SHA-256 of the request>
 *
 * A file is a line of JSON (the label), then the payload. One directory holds all variants of a
 * resource, so that any process can invalidate them together.
 */

export const CACHE_VERSION = 1;
const MAX_LABEL_BYTES = 8192;
/** What a small file and its directory really take. */
const MIN_FILE_BYTES = 8192;

/** What is known of an entry without reading its payload. */
export interface CacheLabel {
  /** Redacted. */
  url: string;
  status: number;
  bytes: number;
  /** Milliseconds since the epoch. */
  storedAt: number;
  freshUntil: number;
  /** Set if the payload is held only in this process's memory. */
  heldBy?: number;
}

export interface StoredLabel extends CacheLabel {
  v: number;
  checksum: string;
}

export interface CacheFile {
  path: string;
  size: number;
  written: number;
  lastUsed: number;
}

/** Looks at the disk only as it is iterated, so that a caller can pause in a large cache. */
export function* cacheFiles(home: Home): Generator<CacheFile> {
  const isHash = (name: string) => /^[\da-f]{64}$/.test(name);
  for (const resource of namesIn(home.cache).filter(isHash)) {
    for (const request of namesIn(join(home.cache, resource))) {
      const path = join(home.cache, resource, request);
      const stats = statListed(path);
      if (!stats) continue;
      const { size, atimeMs, mtimeMs: written } = stats;
      yield { path, size, written, lastUsed: Math.max(atimeMs, written) };
    }
  }
}

export function listCacheFiles(home: Home): CacheFile[] {
  return [...cacheFiles(home)];
}

/** Undefined for a file that is damaged or from another version. */
export function parseLabel(bytes: Buffer): StoredLabel | undefined {
  try {
    const label: unknown = JSON.parse(bytes.toString('utf8', 0, bytes.indexOf('\n')));
    return isRecord(label) && label.v === CACHE_VERSION ? (label as never) : undefined;
  } catch {
    return undefined;
  }
}

export async function readLabel(path: string): Promise<CacheLabel | undefined> {
  const file = await open(path).catch(() => undefined);
  try {
    return file && parseLabel((await file.read({ buffer: Buffer.alloc(MAX_LABEL_BYTES) })).buffer);
  } finally {
    await file?.close();
  }
}

/** Removes a resource with all its variants. Every process drops its copy at the next use. */
export async function evictCacheFile(path: string): Promise<void> {
  await rm(dirname(path), { recursive: true, force: true, maxRetries: 3 });
}

export async function clearCache(home: Home): Promise<void> {
  await rm(home.cache, { recursive: true, force: true, maxRetries: 3 });
}

export function diskUse(size: number): number {
  return Math.max(size, MIN_FILE_BYTES);
}

/** Removes the least recently used entries until the rest fit. */
export async function pruneCache(home: Home, maxBytes: number): Promise<void> {
  let room = maxBytes;
  const excess = listCacheFiles(home)
    .sort((a, b) => b.lastUsed - a.lastUsed)
    .filter(({ size }) => (room -= diskUse(size)) < 0);
  // A call waits for this. One by one, each removal would take several turns of a busy event loop.
  await Promise.all(excess.map(({ path }) => evictCacheFile(path)));
}
