import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { Failure } from '../../contract/failure.ts';
import { type Home, makeDirectory } from '../home.ts';
import { askKeychain, sessionBus } from './keychain.ts';
import { MAX_VALUE_BYTES } from './program.ts';
import { readRecord, recordPath, removeRecord, type SecretRecord, writeRecord } from './records.ts';

export interface Slot {
  home: Home;
  name: string;
  env: NodeJS.ProcessEnv;
  /** Where the keychain last answered, for a process that has no session variables. */
  bus?: string;
}

/*
 * Each of these returns what to tell the user.
 */

/** Only a missing keychain leads to the file. A locked one is not quietly given up on. */
export async function storeSecret(slot: Slot, value: string, inFile: boolean): Promise<string> {
  const { home, name, env } = slot;
  const path = recordPath(home, name);
  if (!value.trim()) throw new Failure('INVALID_ARGUMENTS', 'The value is empty.');
  if (Buffer.byteLength(value) > MAX_VALUE_BYTES) {
    throw new Failure('INVALID_ARGUMENTS', `The value is over ${MAX_VALUE_BYTES / 1024} KB.`);
  }
  makeDirectory(home.secrets);
  const answer = inFile ? undefined : await askKeychain(slot, { kind: 'set', value }, env);
  if (answer?.kind === 'done') {
    await writeRecord(home, name, {
      keptIn: 'keychain',
      revision: randomUUID(),
      bus: sessionBus(env) ?? slot.bus,
    });
    return `Stored "${name}" in the OS keychain.`;
  }
  if (answer?.kind === 'refused') {
    throw new Failure(
      'FAILED',
      `The OS keychain did not take "${name}": ${answer.why}. Unlock it and try again, or keep ` +
        'the value in an owner-only file (--file).',
    );
  }
  const before = usableRecord(slot);
  await writeRecord(home, name, { keptIn: 'file', value });
  const why = answer ? ` There is no OS keychain here: ${answer.why}.` : '';
  return `Stored "${name}" in the owner-only file ${path}.${why}${await leaveKeychain(slot, before)}`;
}

/** The record goes first, so that servers stop using the value even if the keychain is locked. */
export async function deleteSecret(slot: Slot): Promise<string> {
  const { home, name } = slot;
  if (!existsSync(recordPath(home, name))) {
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
  const answer = await askKeychain({ ...slot, bus: record.bus }, { kind: 'delete' }, slot.env);
  if (answer.kind === 'done') return '';
  return ` Its old entry is no longer used, but is still in the OS keychain (${answer.why}).`;
}
