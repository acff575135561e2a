import { json } from 'node:stream/consumers';
import { codeOf, messageOf } from '../../contract/failure.ts';

/*
 * One keychain operation, as a program of its own. The library's calls cannot be cancelled, and
 * on a locked keychain they wait for the user, holding the main thread or one that DNS and file
 * reads need. A process can be ended.
 */

/** This module is reached only through `import()`, so the bundle gives it a file of its own. */
export const SCRIPT = import.meta.filename;

export type Operation = { kind: 'get' | 'delete' } | { kind: 'set'; value: string };

export type Answer =
  | { kind: 'done'; value?: string }
  /** This machine or session has no keychain. */
  | { kind: 'absent'; why: string }
  /** There is one, but it is locked or would not do this. */
  | { kind: 'refused'; why: string };

const SERVICE = 'MCP Toolgate';

async function perform(account: string, operation: Operation): Promise<Answer> {
  // It is CommonJS, so in a chunk of its own its exports are all under `default`.
  const keyring = (await import('@napi-rs/keyring').catch(() => undefined))?.default;
  if (!keyring) {
    return {
      kind: 'absent',
      why: `its library does not load on ${process.platform} ${process.arch}`,
    };
  }
  let connected = false;
  try {
    // Unless pinned, Linux falls back to the kernel's keyring, which a reboot empties.
    const entry = new keyring.Entry(SERVICE, account, { linux: { store: 'secret-service' } });
    connected = true;
    if (operation.kind === 'get') return { kind: 'done', value: entry.getPassword() ?? undefined };
    if (operation.kind === 'set') entry.setPassword(operation.value);
    else entry.deleteCredential();
    return { kind: 'done' };
  } catch (error) {
    if (codeOf(error) === 'NoStorageAccess') return { kind: 'refused', why: 'it is locked' };
    const absent = !connected && codeOf(error) === 'PlatformFailure';
    return { kind: absent ? 'absent' : 'refused', why: messageOf(error) };
  }
}

async function main(): Promise<void> {
  const { account, operation } = (await json(process.stdin)) as {
    account: string;
    operation: Operation;
  };
  process.stdout.write(JSON.stringify(await perform(account, operation)));
}

if (process.argv[1] === SCRIPT) void main();
