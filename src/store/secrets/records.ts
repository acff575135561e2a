import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SECRET_NAME, SECRET_NAME_RULE } from '../../config/secrets.ts';
import { codeOf, Failure } from '../../contract/failure.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { replaceFile } from '../held-files.ts';
import { type Home, makeDirectory, namesIn, OWNER_ONLY_FILE } from '../home.ts';
import { keyNameOf } from './sealed.ts';

/*
 * secrets/<name>.json says where a stored value is. So a listing never unlocks the keychain, a
 * keychain that is out of reach is told from a value that was never set, and every running server
 * sees a change or a deletion at its next call.
 */

export type SecretRecord = { keptIn: 'file'; value: string } | InKeychain;

export interface InKeychain {
  keptIn: 'keychain';
  /** New each time that the value is set. */
  revision: string;
  bus?: string;
  /** A long value, encrypted. */
  sealed?: string;
}

/** Only a sealed record needs it. The others stay at 1, which older servers read. */
const VERSION = 2;

/** The name under which the keychain has the value, or its key. */
export function entryNameOf(name: string, { sealed }: InKeychain): string {
  return sealed === undefined ? name : keyNameOf(name);
}

export function recordPath(home: Home, name: string): string {
  if (SECRET_NAME.test(name)) return join(home.secrets, `${name}.json`);
  throw new Failure('INVALID_ARGUMENTS', `A secret's name is ${SECRET_NAME_RULE}.`);
}

export function storedNames(home: Home): string[] {
  const names = namesIn(home.secrets).map((file) => /^(.*)\.json$/.exec(file)?.[1] ?? '');
  return names.filter((name) => SECRET_NAME.test(name)).sort();
}

export function readRecord(home: Home, name: string): SecretRecord | undefined {
  const path = recordPath(home, name);
  const refuse = (problem: string) => new Failure('CONFIG', `${path} ${problem}`);
  let record: unknown;
  let mode: number;
  try {
    // A disk that ignores case would give the value of "api" to "API", and so to its origins.
    if (!storedNames(home).includes(name)) return undefined;
    // Not JSON.parse, whose errors quote the text.
    record = parseJson(readFileSync(path, 'utf8'));
    mode = statSync(path).mode;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw refuse(`cannot be read (${codeOf(error)}). Check its owner and mode.`);
  }
  if (isRecord(record) && Number(record.v) > VERSION) {
    throw refuse('is newer than this server reads. Restart the client to use the new server.');
  }
  if (!isSecretRecord(record)) throw refuse('is damaged. Set the secret again.');
  // Windows has no mode bits; a user's profile is private there by default.
  if (record.keptIn === 'file' && process.platform !== 'win32' && mode & 0o077) {
    throw refuse('is open to other users, so its value may be known. Set a new one.');
  }
  return record;
}

function isSecretRecord(record: unknown): record is SecretRecord {
  if (!isRecord(record)) return false;
  if (record.keptIn === 'file') return typeof record.value === 'string';
  const { keptIn, revision, sealed = '' } = record;
  return keptIn === 'keychain' && typeof revision === 'string' && typeof sealed === 'string';
}

export async function writeRecord(home: Home, name: string, record: SecretRecord): Promise<void> {
  makeDirectory(home.secrets);
  const v = record.keptIn === 'keychain' && record.sealed ? VERSION : 1;
  const text = `${JSON.stringify({ v, ...record })}\n`;
  await replaceFile(recordPath(home, name), text, { mode: OWNER_ONLY_FILE });
}

export function removeRecord(home: Home, name: string): void {
  rmSync(recordPath(home, name), { force: true });
}
