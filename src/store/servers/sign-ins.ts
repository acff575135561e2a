import { hash } from 'node:crypto';
import { join } from 'node:path';
import type { ServerSetting } from '../../config/servers.ts';
import { Failure } from '../../contract/failure.ts';
import { parseJson } from '../../schema/coerce.ts';
import type { Home } from '../home.ts';
import { deleteSecret, storeSecret } from '../secrets/manage.ts';
import { readRecord } from '../secrets/records.ts';
import { secretReader } from '../secrets/values.ts';
import { inTurn } from '../turns.ts';
import { hasSignIn, slotOf } from './sign-in-slot.ts';

/** What a sign-in to a remote server left: its tokens, and all that a refresh needs. */
export interface SignIn {
  accessToken: string;
  refreshToken?: string;
  /** When to refresh, in milliseconds since the epoch: a little before the token expires. */
  renewAt?: number;
  /** What was granted, and any more that the server has since asked for. */
  scope?: string;
  resource?: string;
  issuer: string;
  tokenEndpoint?: string;
  revocationEndpoint?: string;
  /** The secret of a client in the settings is not copied here. */
  client: { id: string; secret?: string; authMethod: string };
}

/** Change a sign-in only within `inTurn`. */
export function signInOf(root: Home, key: string, env: NodeJS.ProcessEnv) {
  const { home, name } = slotOf(root, key);
  const read = secretReader(home, env);
  const bindingOf = ({ url, oauth }: ServerSetting) =>
    hash('sha256', JSON.stringify([url, oauth?.clientId])).slice(0, 32);

  return {
    inTurn: <T>(work: () => Promise<T>) => inTurn(join(home.secrets, `${name}.turns`), work),

    /** One that was made for another URL or client counts as none. */
    async get(server: ServerSetting, signal: AbortSignal): Promise<SignIn | undefined> {
      if (!hasSignIn(root, key)) return undefined;
      const text = await read({ name, source: { kind: 'stored' } }, signal).catch((error) => {
        if (!hasSignIn(root, key)) return '';
        if (!(error instanceof Failure) || signal.aborted) throw error;
        const message = error.message
          .replace(`The secret "${name}"`, `The sign-in to "${key}"`)
          .replace(/set (it with .*|the secret again\.|a new one\.)$/i, 'sign in again.');
        throw new Failure(error.code, message);
      });
      const stored = parseJson(text) as (SignIn & { binding: string }) | undefined;
      return stored?.binding === bindingOf(server) ? stored : undefined;
    },

    /** With no `inFile` it stays where it was. Returns where it is now. */
    async put(server: ServerSetting, signIn: SignIn, inFile?: boolean) {
      const before = inFile === undefined ? readRecord(home, name) : undefined;
      const bus = before?.keptIn === 'keychain' ? before.bus : undefined;
      const text = JSON.stringify({ ...signIn, binding: bindingOf(server) });
      await storeSecret({ home, name, env, bus }, text, inFile ?? before?.keptIn === 'file');
      return readRecord(home, name)?.keptIn;
    },

    /** Returns whether there was one. */
    async remove(): Promise<boolean> {
      if (!hasSignIn(root, key)) return false;
      await deleteSecret({ home, name, env });
      return true;
    },
  };
}
