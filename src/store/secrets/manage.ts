import { randomUUID } from 'node:crypto';
import { Failure } from '../../contract/failure.ts';
import { type Home, makeDirectory } from '../home.ts';
import { askKeychain, sessionBus } from './keychain.ts';
import type { Answer } from './keychain-process.ts';
import { MAX_VALUE_BYTES } from './program.ts';
import {
  entryNameOf,
  readRecord,
  recordPath,
  removeRecord,
  type SecretRecord,
  storedNames,
  writeRecord,
} from './records.ts';
import { keyNameOf, MAX_ENTRY_LENGTH, newKey, seal } from './sealed.ts';

export interface Slot {
  home: Home;
  name: string;
  env: NodeJS.ProcessEnv;
  /** Where the keychain last answered, for a process that has no session variables. */
  bus?: string;
}

/**
 * Returns what to tell the user, as `deleteSecret` does. Only a missing keychain leads to the file.
 * A locked one is not quietly given up on.
 */
export async function storeSecret(slot: Slot, value: string, inFile: boolean): Promise<string> {
  const { home, name, env } = slot;
  const path = recordPath(home, name);
  if (!value.trim()) throw new Failure('INVALID_ARGUMENTS', 'The value is empty.');
  if (Buffer.byteLength(value) > MAX_VALUE_BYTES) {
    throw new Failure('INVALID_ARGUMENTS', `The value is over ${MAX_VALUE_BYTES / 1024} KB.`);
  }
  refuseTwin(slot);
  makeDirectory(home.secrets);
  const before = usableRecord(slot);
  const answer = inFile ? undefined : await putInKeychain(slot, value);
  if (answer?.kind === 'done') {
    const { sealed } = answer;
    const bus = sessionBus(env) ?? slot.bus;
    await writeRecord(home, name, { keptIn: 'keychain', revision: randomUUID(), bus, sealed });
    const isSameEntry = before?.keptIn === 'keychain' && !before.sealed === !sealed;
    const where = sealed ? 'encrypted, with its key in' : 'in';
    const remark = isSameEntry ? '' : await leaveKeychain(slot, before);
    return `Stored "${name}" ${where} the OS keychain.${remark}`;
  }
  if (answer?.kind === 'refused') {
    throw new Failure(
      'FAILED',
      `The OS keychain did not take "${name}": ${answer.why}. Unlock it and try again, or keep ` +
        'the value in an owner-only file (--file).',
    );
  }
  await writeRecord(home, name, { keptIn: 'file', value });
  const why = answer ? ` There is no OS keychain here: ${answer.why}.` : '';
  return `Stored "${name}" in the owner-only file ${path}.${why}${await leaveKeychain(slot, before)}`;
}

/** On Windows and macOS the two would be one file, and on Windows one credential. */
function refuseTwin({ home, name }: Slot): void {
  const names = storedNames(home);
  const twin = names.find((other) => other.toLowerCase() === name.toLowerCase());
  if (twin === undefined || names.includes(name)) return;
  const why = `"${name}" differs only in case from "${twin}", which has a value.`;
  throw new Failure('INVALID_ARGUMENTS', `${why} Choose another name, or delete that value.`);
}

async function putInKeychain(slot: Slot, value: string): Promise<Answer & { sealed?: string }> {
  const { name, env } = slot;
  if (value.length <= MAX_ENTRY_LENGTH) return askKeychain(slot, { kind: 'set', value }, env);
  // A key stays, so that the write of the record alone replaces one long value with the next.
  const entry = { ...slot, name: keyNameOf(name) };
  const known = await askKeychain(entry, { kind: 'get' }, env);
  if (known.kind !== 'done') return known;
  const key = known.value ?? newKey();
  const answer = known.value ? known : await askKeychain(entry, { kind: 'set', value: key }, env);
  return { ...answer, sealed: seal(value, key) };
}

/** The record goes first, so that servers stop using the value even if the keychain is locked. */
export async function deleteSecret(slot: Slot): Promise<string> {
  const { home, name } = slot;
  if (!storedNames(home).includes(name)) {
    throw new Failure('INVALID_ARGUMENTS', `No value is stored for "${name}" in ${home.root}.`);
  }
  const before = usableRecord(slot);
  removeRecord(home, name);
  return `Deleted the value of "${name}".${await leaveKeychain(slot, before)}`;
}

/** A damaged record must not stand in the way of replacing or deleting it. */
function usableRecord({ home, name }: Slot): SecretRecord | undefined {
  try {
    return readRecord(home, name);
  } catch {
    return undefined;
  }
}

async function leaveKeychain(slot: Slot, record: SecretRecord | undefined): Promise<string> {
  if (record?.keptIn !== 'keychain') return '';
  const entry = { home: slot.home, name: entryNameOf(slot.name, record), bus: record.bus };
  const answer = await askKeychain(entry, { kind: 'delete' }, slot.env);
  if (answer.kind === 'done') return '';
  return ` Its old entry is no longer used, but is still in the OS keychain (${answer.why}).`;
}
