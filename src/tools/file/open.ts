import { constants, fstatSync, readlinkSync, type Stats } from 'node:fs';
import { type FileHandle, open, realpath, stat } from 'node:fs/promises';
import { codeOf, Failure, messageOf } from '../../contract/failure.ts';
import {
  decideOnFile,
  decideOnSpelling,
  type FileDecision,
  type FileFacts,
} from '../../policy/files.ts';
import type { ToolContext } from '../tool.ts';
import { filePolicy, locate, meaningsOf, withRootsFollowed } from './locate.ts';

/** A regular file that the policy lets be read. */
export interface OpenFile {
  /** Absolute, as the caller spelt it. */
  path: string;
  /** When it was opened. What is appended later is not read. */
  size: number;
  /** Its first bytes, which for most files is all of them. */
  head: Buffer;
  /** The last short range that was read. A tail is read to find its start, and then to show it. */
  recent?: { offset: number; bytes: Buffer };
  handle: FileHandle;
}

const HEAD_BYTES = 64 * 1024;
/** Enough for a chain of certificates ahead of their key. */
const KEY_SNIFF_BYTES = 16 * 1024;
/** Should the name be swapped after it was checked, a pipe must not hang and a link not be followed. */
const FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW | constants.O_NOCTTY;

/** The one way to a file that a caller names. It is closed when `use` ends. */
export async function withFile<T>(
  path: string,
  context: ToolContext,
  use: (file: OpenFile) => Promise<T>,
): Promise<T> {
  const { policy, file } = await admit(path, context);
  const fail = (cause: unknown): never => {
    throw unreadable(file.given, cause);
  };
  // Opening a device can itself have an effect.
  requireRegular(file.given, file.stats ?? fail(file.error));
  const handle = await open(file.real, FLAGS).catch(fail);
  try {
    const stats = fstatSync(handle.fd);
    requireRegular(file.given, stats);
    if (!(await isAt(file.real, handle, stats).catch(fail))) {
      throw new Failure('FAILED', `${file.given} moved as it was opened. Try again.`);
    }
    const head = await readHead(handle, stats.size).catch(fail);
    const start = head.toString('utf8', 0, KEY_SNIFF_BYTES);
    uphold(decideOnFile(policy, { start, ...file }), file, context);
    const size = head.length < HEAD_BYTES ? head.length : stats.size;
    return await use({ path: file.given, size, head, handle });
  } finally {
    // Nothing was written, so the answer need not wait for this, and it cannot lose anything.
    setImmediate(() => void handle.close().catch(() => {}));
  }
}

/**
 * The file that a path really leads to, if the policy lets it be read: the first meaning of the path
 * that exists, or else the first. Each wait for the thread pool costs as much as the rest of a small
 * read, so the roots and the file are looked up together.
 */
export async function admit(path: string, context: ToolContext) {
  const written = await filePolicy(context);
  const following = withRootsFollowed(written);
  const meanings = meaningsOf(path, written);
  for (const given of meanings) {
    const refusal = decideOnSpelling(written, given) && decideOnSpelling(await following, given);
    if (refusal) uphold(refusal, { given, real: given }, context);
  }
  const [policy, found] = await Promise.all([following, Promise.all(meanings.map(locate))]);
  const file = found.reduce((best, other) => (best.error && !other.error ? other : best));
  uphold(decideOnFile(policy, file), file, context);
  return { policy, file };
}

/** Puts a decision on record, and throws unless it allows. */
function uphold({ next, ...decision }: FileDecision, file: FileFacts, { note }: ToolContext): void {
  note({ target: file.real, access: 'read', ...decision });
  if (decision.verdict === 'allow') return;
  const message = `${file.given} is refused: ${decision.reason}. ${next ?? ''}`;
  throw new Failure('DENIED', message.trimEnd(), { rule: decision.rule });
}

function requireRegular(path: string, stats: Stats): void {
  if (stats.isFile()) return;
  const kind = stats.isDirectory() ? 'a folder' : 'a pipe, socket or device';
  throw new Failure('FAILED', `${path} is ${kind}. Only regular files are read.`);
}

/** A folder on the way may have become a link since the path was decided on. */
async function isAt(real: string, handle: FileHandle, opened: Stats): Promise<boolean> {
  if (process.platform === 'linux') return readlinkSync(`/proc/self/fd/${handle.fd}`) === real;
  // Elsewhere a descriptor does not tell its path, so the path is looked up again.
  const [again, named] = await Promise.all([realpath(real), stat(real)]);
  // On Windows 11, Node 22.12 to 22.16 give one file another `dev` by its path than by its handle.
  const isSameDisk = process.platform === 'win32' || named.dev === opened.dev;
  return again === real && isSameDisk && named.ino === opened.ino;
}

async function readHead(handle: FileHandle, size: number): Promise<Buffer> {
  // The kernel's own files state a size of 0.
  const buffer = Buffer.allocUnsafe(Math.min(size || HEAD_BYTES, HEAD_BYTES));
  const { bytesRead } = await handle.read(buffer, 0, buffer.length, 0);
  return buffer.subarray(0, bytesRead);
}

function unreadable(path: string, error: unknown): Failure {
  const code = codeOf(error);
  if (code === 'ENOENT' || code === 'ENOTDIR')
    return new Failure('FAILED', `${path} does not exist.`);
  const isForbidden = code === 'EACCES' || code === 'EPERM';
  const why = isForbidden ? "the server's user has no permission" : messageOf(error);
  return new Failure('FAILED', `${path} cannot be read: ${why}.`);
}
