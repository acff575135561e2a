import { extractWWWAuthenticateParams, type FetchLike } from '@modelcontextprotocol/client';
import { SLOT } from '../../config/servers.ts';
import { Failure } from '../../contract/failure.ts';
import type { Headers, HttpRequest } from '../../net/http/message.ts';
import { isRedirect, MAX_REDIRECTS, redirected } from '../../net/http/redirects.ts';
import type { SignIn } from '../../store/servers/sign-ins.ts';
import { configuredHeaders, configuredUrl } from './entry.ts';
import { SignInNeeded } from './failures.ts';
import { discard, toRequest, toResponse } from './fetch-shapes.ts';
import { isConfidential, type Remote, requireConfidential } from './remote.ts';
import type { Tokens } from './tokens.ts';

/** For the SDK's transports: adds the server's credentials, and follows its redirects. */
export function serverFetch(remote: Remote, tokens: Tokens): FetchLike {
  const { key, home, setting, url } = remote;

  return async (address, init) => {
    const signal = init?.signal ?? new AbortController().signal;
    const request = toRequest(address, init);
    const configured = await configuredHeaders(remote, signal);
    const usesOAuth = !configured.authorization && isConfidential(url);

    function attempt(signIn?: SignIn): Promise<Response> {
      const bearer = signIn && { authorization: `Bearer ${signIn.accessToken}` };
      return follow(remote, request, { ...configured, ...bearer }, signal);
    }

    let signIn = usesOAuth ? await tokens.current(signal) : undefined;
    let response = await attempt(signIn);
    // A request that was answered with 401 was not acted on, so it may go out again.
    if (response.status === 401 && signIn) {
      discard(response.body);
      signIn = await tokens.replace(signIn, signal);
      if (!signIn) throw new SignInNeeded(key, home, 'needs a new sign-in, as the last has ended');
      response = await attempt(signIn);
    }

    const challenge = extractWWWAuthenticateParams(response);
    if (response.status === 403 && signIn && challenge.error === 'insufficient_scope') {
      discard(response.body);
      await tokens.askFor(challenge.scope);
      throw new SignInNeeded(key, home, 'needs a new sign-in, to be granted more access');
    }
    if (response.status !== 401) return response;

    discard(response.body);
    const offersOAuth = signIn ?? setting.oauth ?? challenge.resourceMetadataUrl;
    const hasSecrets = SLOT.test(JSON.stringify([setting.url, setting.secretHeaders]));
    if (configured.authorization || (hasSecrets && !offersOAuth)) {
      const next = `The user can check servers.${key}, and the secrets that it names.`;
      throw new Failure(
        'CONFIG',
        `The server "${key}" refused its credentials (HTTP 401). ${next}`,
      );
    }
    requireConfidential(remote, url);
    throw new SignInNeeded(key, home);
  };
}

/** Each hop is decided by the policy. Once one has left the server's origin, none has `credentials`. */
export async function follow(
  remote: Remote,
  first: HttpRequest,
  credentials: Headers,
  signal: AbortSignal,
): Promise<Response> {
  const refuse = (what: string) =>
    new Failure('NETWORK', `The server "${remote.key}" ${what}. Check servers.${remote.key}.url.`);
  let url = await configuredUrl(remote, first.url, signal);
  let isOwn = true;

  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    isOwn &&= url.origin === remote.url.origin;
    const headers = { ...(isOwn && credentials), ...first.headers };
    const answer = await remote.send({ ...first, url, headers }, signal);
    if (answer.status === 401 && !isOwn) {
      discard(answer.body);
      throw refuse(`redirects to ${url.origin}, which wants credentials that do not follow it`);
    }
    if (!isRedirect(answer.status, answer.headers)) return toResponse(answer);

    discard(answer.body);
    const next = redirected({ ...first, url }, answer.status, answer.headers.location ?? '');
    // Only 307 and 308 promise that a POST was not acted on.
    if (next.method !== first.method) {
      throw refuse(`answered ${answer.status}, leading to ${next.url.origin}${next.url.pathname}`);
    }
    url = next.url;
  }
  throw refuse(`redirects more than ${MAX_REDIRECTS} times`);
}
