import { howToSet } from '../../config/secrets.ts';
import { timedOut, unlessAborted } from '../../contract/abort.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { redactText } from '../../policy/redact.ts';
import type { Secret, Source } from '../../policy/secrets.ts';
import type { Home } from '../home.ts';
import { askKeychain } from './keychain.ts';
import { MAX_VALUE_BYTES, runProgram, withoutFinalNewline } from './program.ts';
import { entryNameOf, readRecord } from './records.ts';
import { unseal } from './sealed.ts';

/** Gives a secret's value, whatever it is for. Throws a Failure that says how to set or reach it. */
export type ReadSecret = (
  secret: Pick<Secret, 'name' | 'source'>,
  signal: AbortSignal,
) => Promise<string>;

/** How long an answer of the keychain or of a helper stands. */
const KEEP_MS = 30_000;
const HELPER_SECONDS = 25;

export function secretReader(home: Home, env: NodeJS.ProcessEnv): ReadSecret {
  const kept = new Map<string, { version: string; value: Promise<string>; until: number }>();

  /** Callers share one read, so that a burst of calls raises one unlock prompt. */
  function shared(name: string, version: string, read: () => Promise<string>): Promise<string> {
    const last = kept.get(name);
    if (last?.version === version && Date.now() < last.until) return last.value;
    const entry = { version, value: read(), until: Infinity };
    kept.set(name, entry);
    entry.value.then(
      () => (entry.until = Date.now() + KEEP_MS),
      () => (entry.until = 0),
    );
    return entry.value;
  }

  const unset = (name: string) =>
    new Failure(
      'CONFIG',
      `The secret "${name}" has no value. The user can set it with ${howToSet(name)} --home "${home.root}"`,
    );

  async function stored(name: string): Promise<string> {
    const record = readRecord(home, name);
    if (!record) throw unset(name);
    if (record.keptIn === 'file') return record.value;
    return shared(name, record.revision, async () => {
      const { bus, sealed } = record;
      const entry = { home, name: entryNameOf(name, record), bus };
      const answer = await askKeychain(entry, { kind: 'get' }, env);
      if (answer.kind === 'done') {
        const value = sealed && answer.value ? unseal(sealed, answer.value) : answer.value;
        return value ?? Promise.reject(unset(name));
      }
      const next = answer.kind === 'absent' ? 'log in to the desktop' : 'unlock it';
      throw new Failure(
        'CONFIG',
        `The secret "${name}" is in the OS keychain, which cannot be read: ${answer.why}. ` +
          `The user can ${next}, or set the secret again.`,
      );
    });
  }

  async function fromVariable(name: string, variable: string): Promise<string> {
    const value = withoutFinalNewline(env[variable] ?? '');
    if (value) return value;
    throw new Failure(
      'CONFIG',
      `The secret "${name}" has no value, as ${redactText(variable)} is not set for this server. ` +
        `The user can add it to "env" in the client's entry for Toolgate, and restart the client.`,
    );
  }

  async function fromHelper(name: string, { program, args }: Source & { kind: 'command' }) {
    // The editor's runtime needs this variable; a helper built on Electron would be broken by it.
    const { ELECTRON_RUN_AS_NODE: _ours, ...theirs } = env;
    const limits = { seconds: HELPER_SECONDS, maxBytes: MAX_VALUE_BYTES };
    const ran = await runProgram({ program, args, env: theirs, ...limits });
    const value = 'output' in ran && withoutFinalNewline(ran.output);
    if (value) return value;
    throw new Failure(
      'CONFIG',
      `The secret "${name}" has no value, as its command ${'fault' in ran ? ran.fault : 'printed nothing'}. ` +
        `The user can check secrets.${name}.command, a list of a program and each of its ` +
        'arguments, by running it in a terminal.',
    );
  }

  function read(name: string, source: Source): Promise<string> {
    switch (source.kind) {
      case 'stored':
        return stored(name);
      case 'env':
        return fromVariable(name, source.variable);
      case 'command':
        return shared(name, JSON.stringify(source), () => fromHelper(name, source));
    }
  }

  return async ({ name, source }, signal) => {
    signal.throwIfAborted();
    return unlessAborted(read(name, source), signal).catch((error: unknown) => {
      if (!timedOut(signal)) throw error;
      const who =
        source.kind === 'command' ? 'its command' : 'the OS keychain, which may be locked';
      throw new Failure(
        'TIMEOUT',
        `The secret "${name}" did not come from ${who}. ${messageOf(error)}`,
      );
    });
  };
}
