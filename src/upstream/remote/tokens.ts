import {
  type AuthorizationServerMetadata,
  computeScopeUnion,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { unlessAborted } from '../../contract/abort.ts';
import { Failure } from '../../contract/failure.ts';
import type { SignIn } from '../../store/servers/sign-ins.ts';
import { answerDeadline, oauthFailure, oauthFetch } from './oauth-fetch.ts';
import type { Remote } from './remote.ts';

const MAX_EARLY_SECONDS = 30;
/** Answers that no later try would change. */
const FINAL = /^(invalid_(grant|client|scope|target)|unauthorized_client|unsupported_grant_type)$/;

export type Tokens = ReturnType<typeof openTokens>;

/** The access token of a server's sign-in. It is read for each request, so all processes agree. */
export function openTokens(remote: Remote) {
  const { setting, signIn, mask } = remote;
  let renewal: Promise<SignIn | undefined> | undefined;

  async function read(signal: AbortSignal): Promise<SignIn | undefined> {
    const stored = await signIn.get(setting, signal);
    mask.learn(stored?.accessToken, stored?.refreshToken, stored?.client.secret);
    return stored;
  }

  /** No caller can cancel it: the answer holds the only refresh token that is still good. */
  function renew(stale: SignIn): Promise<SignIn | undefined> {
    renewal ??= signIn
      .inTurn(async () => {
        const stored = await read(answerDeadline());
        const isSame =
          stored?.accessToken === stale.accessToken && stored.renewAt === stale.renewAt;
        if (!isSame) return stored;
        if (!stored.refreshToken) return undefined;
        const renewed = await refresh(remote, stored, stored.refreshToken);
        mask.learn(renewed?.accessToken, renewed?.refreshToken);
        if (renewed) await signIn.put(setting, renewed);
        else await signIn.remove();
        return renewed;
      })
      .finally(() => (renewal = undefined));
    return renewal;
  }

  return {
    async current(signal: AbortSignal): Promise<SignIn | undefined> {
      const stored = await read(signal);
      const isDue = stored?.refreshToken && Date.now() >= (stored.renewAt ?? Infinity);
      return isDue ? unlessAborted(renew(stored), signal) : stored;
    },

    /** A sign-in to try in place of one that the server has refused. */
    replace: (refused: SignIn, signal: AbortSignal) => unlessAborted(renew(refused), signal),

    /** Has the next sign-in ask for this scope too. */
    askFor: (scope: string | undefined) =>
      signIn.inTurn(async () => {
        const stored = await read(answerDeadline());
        const wider = computeScopeUnion(stored?.scope, scope);
        if (stored && wider !== stored.scope)
          await signIn.put(setting, { ...stored, scope: wider });
      }),

    /** Settles once no refresh is under way. */
    idle: () => Promise.allSettled([renewal]),
  };
}

/** Gives nothing if the sign-in is over for good. A passing fault throws, and the sign-in stays. */
async function refresh(remote: Remote, stored: SignIn, refreshToken: string) {
  const { issuer, tokenEndpoint, resource } = stored;
  try {
    const clientInformation = await clientOf(remote, stored);
    // Nothing is discovered anew, so the token goes only to where it came from.
    const metadata = { token_endpoint: tokenEndpoint } as AuthorizationServerMetadata;
    const fetchFn = oauthFetch(remote);
    const request = { metadata, clientInformation, refreshToken, resource, fetchFn };
    return { ...stored, ...issued(await refreshAuthorization(issuer, request)) };
  } catch (error) {
    if (error instanceof OAuthError && FINAL.test(error.code)) return undefined;
    throw oauthFailure(remote, `The sign-in to "${remote.key}" could not be refreshed`, error);
  }
}

export async function clientOf(remote: Remote, { client }: SignIn) {
  const named = remote.setting.oauth?.clientSecret;
  return {
    client_id: client.id,
    client_secret: client.secret ?? (named && (await remote.secret(named, answerDeadline()))),
    token_endpoint_auth_method: client.authMethod,
  };
}

/** What is kept of a token response. */
export function issued({ access_token, refresh_token, expires_in }: OAuthTokens) {
  if (!/^[!-~]+$/.test(access_token)) {
    throw new Failure('FAILED', 'the access token is not text that a header can carry.');
  }
  const seconds = expires_in && expires_in - Math.min(MAX_EARLY_SECONDS, expires_in / 10);
  return {
    accessToken: access_token,
    refreshToken: refresh_token,
    renewAt: seconds ? Date.now() + seconds * 1000 : undefined,
  };
}
