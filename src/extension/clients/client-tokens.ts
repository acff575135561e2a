import type { Home } from '../../store/home.ts';
import {
  createToken,
  listTokens,
  openTokens,
  revokeToken,
  type Token,
} from '../../store/tokens.ts';
import type { KnownClient } from './catalog.ts';
import type { Access } from './entry.ts';
import type { Link } from './link.ts';

/** Whether a token was made for this client: `codex`, or `codex-2` if that name was taken. */
export const isNamedFor = ({ id }: Pick<KnownClient, 'id'>, name: string) =>
  name === id || name.replace(/-\d+$/, '') === id;

/** Never replaces a token, which something else may be using. */
export function issueToken(home: Home, stem: string, { profile }: Access) {
  const taken = new Set(listTokens(home).map(({ name }) => name));
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
  return { name, value: createToken(home, name, profile) };
}

export const tokenOf = (home: Home, link?: Link): Token | undefined =>
  link && openTokens(home).find(link.token);

/**
 * What a change of a client's entry does to its token. With no `wanted`, it is to have none. A token
 * that the user put there under another name may be shared, and is left alone.
 */
export function tokenChange(home: Home, client: KnownClient, had?: Link, wanted?: Access) {
  const found = tokenOf(home, had);
  const own = found && isNamedFor(client, found.name) ? found : undefined;
  const kept = own && wanted && own.profile === wanted.profile ? had?.token : undefined;
  return {
    kept,
    revokes: own !== undefined && !kept,
    /** A new token stays only if `write` succeeds, and only then does the old one go. */
    async around<T>(write: (token: string) => Promise<T>): Promise<T> {
      if (kept) return write(kept);
      const fresh = wanted && issueToken(home, client.id, wanted);
      const written = await write(fresh?.value ?? '').catch((error: unknown) => {
        if (fresh) revokeToken(home, fresh.name);
        throw error;
      });
      // It may have been revoked during the preview, and its name given to another.
      if (own && tokenOf(home, had)) revokeToken(home, own.name);
      return written;
    },
  };
}
