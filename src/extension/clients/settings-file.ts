import { isUtf8 } from 'node:buffer';
import { constants, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { access, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { formatBytes } from '../../contract/text.ts';
import { replaceFile } from '../../store/held-files.ts';
import { makeDirectory, namesIn, OWNER_ONLY_FILE } from '../../store/home.ts';

export interface Change {
  file: string;
  /** Undefined if there is no such file yet. */
  before: string | undefined;
  after: string;
  /** It is to hold a token, so nobody else may read it. */
  isPrivate?: boolean;
}

/** Claude Code keeps its history in the same file, which can reach many megabytes. */
const MAX_BYTES = 32 * 2 ** 20;
const KEPT_BACKUPS = 10;

/** The text, with its byte order mark, so that writing it back gives the same bytes. */
export async function readSettings(file: string): Promise<string | undefined> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MAX_BYTES) throw new Error(`it is larger than ${formatBytes(MAX_BYTES)}`);
  const bytes = await readFile(file);
  if (!isUtf8(bytes)) throw new Error('it is not saved as UTF-8');
  return bytes.toString();
}

/** Replaces the file in one step, if it is still as `before`. Returns the path of its backup. */
export async function applyChange(change: Change, backups: string): Promise<string | undefined> {
  const { file, before, after, isPrivate } = change;
  const refuseIfChanged = async () => {
    if ((await readSettings(file)) !== before) throw new Error('it has changed since the preview');
  };

  await refuseIfChanged();
  const target = followLinks(file);
  const oldMode = before === undefined ? OWNER_ONLY_FILE : await writableMode(target);
  const mode = isPrivate ? OWNER_ONLY_FILE : oldMode;
  const backup = before === undefined ? undefined : await backUp(backups, basename(file), before);
  makeDirectory(dirname(target));
  // Once more at the last chance: a running client writes its settings when it likes.
  // oxlint-disable-next-line typescript/no-misused-promises -- The library awaits it.
  await replaceFile(target, after, { mode, tmpfileCreated: refuseIfChanged });
  return backup;
}

/** Unlike `realpath`, this also follows a link to a file that is yet to be made. */
function followLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

/** A rename would replace a read-only file, which someone means to stay as it is. */
async function writableMode(file: string): Promise<number> {
  const { mode } = statSync(file);
  if (!(mode & 0o222)) throw new Error('it is read-only');
  await access(file, constants.W_OK);
  return mode;
}

/** Not beside the file: it may hold keys, and sit in a repository of dotfiles. */
async function backUp(directory: string, name: string, text: string): Promise<string> {
  const path = join(directory, `${new Date().toISOString().replaceAll(':', '-')}-${name}`);
  makeDirectory(directory);
  await writeFile(path, text, { mode: OWNER_ONLY_FILE, flush: true });
  const old = namesIn(directory).sort().slice(0, -KEPT_BACKUPS);
  await Promise.all(old.map((stale) => rm(join(directory, stale), { force: true })));
  return path;
}
