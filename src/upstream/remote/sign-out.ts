import { Failure } from '../../contract/failure.ts';
import type { SignIn } from '../../store/servers/sign-ins.ts';
import { discard } from './fetch-shapes.ts';
import { oauthFailure, oauthFetch } from './oauth-fetch.ts';
import type { Remote } from './remote.ts';
import { clientOf } from './tokens.ts';

/** Has the authorisation server end a sign-in, if it offers to (RFC 7009). The SDK has no call for it. */
export async function revoke(remote: Remote, signIn: SignIn): Promise<void> {
  const { revocationEndpoint, refreshToken, accessToken, client } = signIn;
  if (!revocationEndpoint) return;
  try {
    const { client_id, client_secret } = await clientOf(remote, signIn);
    const body = new URLSearchParams({ token: refreshToken ?? accessToken });
    const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
    if (client.authMethod === 'client_secret_basic') {
      headers.set('authorization', `Basic ${btoa(`${client_id}:${client_secret}`)}`);
    } else {
      body.set('client_id', client_id);
      if (client_secret && client.authMethod !== 'none') body.set('client_secret', client_secret);
    }
    const response = await oauthFetch(remote)(revocationEndpoint, {
      method: 'POST',
      headers,
      body,
    });
    discard(response.body);
    if (!response.ok) throw new Failure('FAILED', `the answer was HTTP ${response.status}.`);
  } catch (error) {
    throw oauthFailure(remote, 'Its tokens are deleted here, but could not be revoked', error);
  }
}
