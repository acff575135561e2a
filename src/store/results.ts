import { createCipheriv, hash, randomBytes } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, Failure } from '../contract/failure.ts';
import { discard, statListed } from './held-files.ts';
import { type Home, makeDirectory, namesIn, OWNER_ONLY_FILE } from './home.ts';
import { needRoom } from './room.ts';

/*
 * Results too long for one reply.
 *
 * A handle is the key that its result is encrypted with, and the file is named by the handle's
 * hash. So any process can serve the caller who holds a handle, nobody else can read the result,
 * and the disk never holds a credentialed response in the clear. CTR mode allows reading at any
 * offset. A result that was made for a token is found only with that token's name.
 */

export interface ResultWriter {
  readonly handle: string;
  append(bytes: Uint8Array): void;
  close(): void;
}

export interface Results {
  create(): ResultWriter;
  /** Stores a whole result and returns its handle. */
  save(bytes: Uint8Array): string;
  /** Up to `length` bytes from `offset`, and the size of the whole. */
  read(handle: string, offset?: number, length?: number): Promise<{ bytes: Buffer; size: number }>;
}

type Part = Awaited<ReturnType<Results['read']>>;

/** Where the results of other machines are. It sees them only encrypted, and by `name`. */
export interface Elsewhere {
  /** Told of each result that is made here, with its bytes if they came in one piece. */
  created(handle: string, name: string, whole?: Uint8Array): void;
  read(this: void, name: string, offset: number, length: number): Promise<Part | undefined>;
}

const CIPHER = 'aes-128-ctr';
/** Lets the audit tell a handle by its look, under whatever name it was passed. */
const PREFIX = 'res_';
const HANDLE = new RegExp(`^${PREFIX}[0-9a-f]+$`);
const BLOCK_BYTES = 16;
const KEEP_HOURS = 24;
export const KEEP_MS = KEEP_HOURS * 3_600_000;
const KEEP_BYTES = 2 ** 30;
const PRUNE_EVERY_BYTES = 64 * 2 ** 20;
const MIN_FILE_BYTES = 64 * 1024;

export function resultsByOwner(home: Home, elsewhere?: Elsewhere): (owner?: string) => Results {
  const written = { sincePrune: Infinity };
  return (owner) => openResults(home, owner, written, elsewhere);
}

export function openResults(
  home: Home,
  owner = '',
  written = { sincePrune: Infinity },
  elsewhere?: Elsewhere,
): Results {
  const nameOf = (handle: string) => hash('sha256', owner ? `${owner}/${handle}` : handle);

  function create(whole?: Uint8Array): ResultWriter {
    makeDirectory(home.results);
    if (written.sincePrune > PRUNE_EVERY_BYTES) {
      prune(home);
      written.sincePrune = 0;
    }
    needRoom(home.results, whole?.length ?? 0);
    written.sincePrune += MIN_FILE_BYTES;
    const handle = PREFIX + randomBytes(BLOCK_BYTES).toString('hex');
    const cipher = cipherAt(handle, 0);
    const name = nameOf(handle);
    const path = join(home.results, name);
    const fd = openSync(path, 'wx', OWNER_ONLY_FILE);
    elsewhere?.created(handle, name, whole);
    return {
      handle,
      append(bytes) {
        written.sincePrune += bytes.length;
        try {
          if (!whole) needRoom(home.results, bytes.length);
          writeFileSync(fd, cipher.update(bytes));
        } catch (error) {
          // Nobody will read it, and it holds the last of the disk.
          discard(path);
          throw error;
        }
      },
      close: () => closeSync(fd),
    };
  }

  return {
    create,
    save(bytes) {
      const writer = create(bytes);
      try {
        writer.append(bytes);
        return writer.handle;
      } finally {
        writer.close();
      }
    },
    async read(handle, offset = 0, length = Infinity) {
      if (!HANDLE.test(handle)) throw unknownHandle();
      const name = nameOf(handle);
      const part =
        (await readSealed(home, name, offset, length)) ??
        (await elsewhere?.read(name, offset, length));
      if (!part) throw unknownHandle();
      return { bytes: cipherAt(handle, offset).update(part.bytes), size: part.size };
    },
  };
}

/** A part of a result on this machine, as it is stored. */
export async function readSealed(
  home: Home,
  name: string,
  offset: number,
  length: number,
): Promise<Part | undefined> {
  const file = await open(join(home.results, name)).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
  });
  if (!file) return undefined;
  try {
    const { size, mtimeMs } = await file.stat();
    if (Date.now() - mtimeMs > KEEP_MS) return undefined;
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset)));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
    return { bytes: buffer.subarray(0, bytesRead), size };
  } finally {
    await file.close();
  }
}

/** Whatever looks like a handle. */
export function handlesIn(content: string | Uint8Array): string[] {
  const text = typeof content === 'string' ? content : new TextDecoder().decode(content);
  return [...new Set(text.match(new RegExp(`${PREFIX}[0-9a-f]{${2 * BLOCK_BYTES}}`, 'g')))];
}

function unknownHandle(): Failure {
  const why = `Results are kept for up to ${KEEP_HOURS} hours. Repeat the call that gave it.`;
  return new Failure('INVALID_ARGUMENTS', `handle is unknown or has expired. ${why}`);
}

function cipherAt(handle: string, offset: number) {
  const counter = Buffer.alloc(BLOCK_BYTES);
  counter.writeUInt32BE(Math.floor(offset / BLOCK_BYTES), BLOCK_BYTES - 4);
  const cipher = createCipheriv(CIPHER, Buffer.from(handle.slice(PREFIX.length), 'hex'), counter);
  cipher.update(Buffer.alloc(offset % BLOCK_BYTES));
  return cipher;
}

function prune(home: Home): void {
  const files = namesIn(home.results).flatMap((name) => {
    const path = join(home.results, name);
    const stats = statListed(path);
    return stats ? { path, size: stats.size, age: Date.now() - stats.mtimeMs } : [];
  });
  let room = KEEP_BYTES;
  for (const { path, size, age } of files.sort((a, b) => a.age - b.age)) {
    room -= Math.max(size, MIN_FILE_BYTES);
    if (room < 0 || age > KEEP_MS) discard(path);
  }
}
