import { randomUUID } from 'node:crypto';
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  type OAuthMetadata,
  type OAuthTokens,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import { unlessAborted } from '../../contract/abort.ts';
import { Failure } from '../../contract/failure.ts';
import { listenForCallback } from '../../net/callback.ts';
import { uphold } from '../../net/verdict.ts';
import { decideOnName } from '../../policy/decide.ts';
import { httpTarget } from '../../policy/target.ts';
import type { SignIn } from '../../store/servers/sign-ins.ts';
import { configuredHeaders } from './entry.ts';
import { discard, toRequest } from './fetch-shapes.ts';
import { answerDeadline, oauthFailure, oauthFetch } from './oauth-fetch.ts';
import { type Remote, requireConfidential } from './remote.ts';
import { follow } from './server-fetch.ts';
import { issued } from './tokens.ts';

export interface SignInOptions {
  inFile: boolean;
  signal: AbortSignal;
  /** Takes the user to `url`. `arrive` is for a redirect that a browser elsewhere could not deliver. */
  show: (url: URL, arrive: (query: URLSearchParams) => boolean) => Promise<void>;
}

/** Takes the user through OAuth, and stores the tokens. Returns where they are kept. */
export async function signIn(remote: Remote, { inFile, signal, show }: SignInOptions) {
  const { key, setting } = remote;
  const state = randomUUID();
  let arrived: (query: URLSearchParams) => void;
  const arrival = new Promise<URLSearchParams>((resolve) => (arrived = resolve));

  /** Any page can send a browser here, so a visit with another state changes nothing. */
  function arrive(query: URLSearchParams): boolean {
    const isOurs = query.get('state') === state;
    if (isOurs) arrived(query);
    return isOurs;
  }

  async function run() {
    const flow = await startFlow(remote, callback.url, state);
    await show(flow.url, arrive);
    const made = await flow.finish(await unlessAborted(arrival, signal));
    return remote.signIn.inTurn(() => remote.signIn.put(setting, made, inFile));
  }

  const callback = await listenForCallback(setting.oauth?.callbackPort ?? 0, (query) => {
    if (!arrive(query)) return undefined;
    return outcome.then(
      () => `Toolgate is signed in to "${key}". You can close this page.`,
      () => `The sign-in to "${key}" failed. The editor or terminal that started it says why.`,
    );
  });
  const outcome = run();
  try {
    return await outcome;
  } catch (error) {
    throw oauthFailure(remote, `The sign-in to "${key}" failed`, error);
  } finally {
    callback.close();
  }
}

/** The SDK's flow, held in memory, so that one that is given up leaves the last sign-in alone. */
async function startFlow(remote: Remote, redirectUrl: string, state: string) {
  const { setting, mask } = remote;
  const { clientId, clientSecret } = setting.oauth ?? {};
  const challenge = await challengeOf(remote);
  const last = await remote.signIn.get(setting, answerDeadline()).catch(() => undefined);
  const scope = computeScopeUnion(setting.oauth?.scope ?? challenge.scope, last?.scope);

  const held: {
    client?: OAuthClientInformationMixed;
    discovery?: OAuthDiscoveryState;
    verifier?: string;
    resource?: string;
    url?: URL;
    tokens?: OAuthTokens;
  } = {};
  if (clientId) {
    const client_secret = clientSecret && (await remote.secret(clientSecret, answerDeadline()));
    held.client = { client_id: clientId, client_secret };
  }

  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: 'MCP Toolgate',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    // Its warnings quote the authorisation server, unmasked.
    sdkLogger: { warn: () => {} },
    state: () => state,
    clientInformation() {
      const metadata = held.discovery?.authorizationServerMetadata;
      if (held.client || !metadata || metadata.registration_endpoint) return held.client;
      const next = `Register one with it, and set servers.${remote.key}.oauth.clientId and callbackPort.`;
      throw new Failure('CONFIG', `the server does not let clients register themselves. ${next}`);
    },
    saveClientInformation: (client) => void (held.client = client),
    discoveryState: () => held.discovery,
    saveDiscoveryState: (discovery) => void (held.discovery = discovery),
    codeVerifier: () => held.verifier ?? '',
    saveCodeVerifier: (verifier) => void (held.verifier = verifier),
    saveResourceUrl: (resource) => void (held.resource = resource),
    tokens: () => undefined,
    saveTokens: (tokens) => void (held.tokens = tokens),
    redirectToAuthorization: (url) => void (held.url = url),
    // The SDK would send the code again, and a server may revoke all that it gave for one used twice.
    invalidateCredentials() {
      throw new Failure('FAILED', 'the authorisation server refused the code or the client.');
    },
  };
  const { resourceMetadataUrl } = challenge;
  const options = { serverUrl: remote.url, resourceMetadataUrl, scope };
  const fetchFn = oauthFetch(remote);
  await auth(provider, { ...options, fetchFn });

  const { url, client, discovery, resource } = held as Required<typeof held>;
  await vetForBrowser(remote, url);

  async function finish(query: URLSearchParams): Promise<SignIn> {
    const authorizationCode = query.get('code');
    if (!authorizationCode) {
      const code = query.get('error') ?? 'invalid_request';
      throw new OAuthError(code, query.get('error_description') ?? code);
    }
    mask.learn(authorizationCode, held.verifier, client.client_secret);
    const iss = query.get('iss') ?? undefined;
    await auth(provider, { ...options, fetchFn, authorizationCode, iss });

    const tokens = held.tokens as OAuthTokens;
    const metadata = discovery.authorizationServerMetadata;
    const methods = metadata?.token_endpoint_auth_methods_supported ?? [];
    return {
      ...issued(tokens),
      scope: tokens.scope ?? url.searchParams.get('scope') ?? undefined,
      resource,
      issuer: discovery.authorizationServerUrl,
      tokenEndpoint: metadata?.token_endpoint,
      revocationEndpoint: (metadata as OAuthMetadata | undefined)?.revocation_endpoint,
      client: {
        id: client.client_id,
        secret: clientId ? undefined : client.client_secret,
        authMethod: selectClientAuthMethod(client, methods),
      },
    };
  }
  return { url, finish };
}

/** What the server says of its OAuth to a request with no token. A ping has no effect. */
async function challengeOf(remote: Remote) {
  const signal = answerDeadline();
  requireConfidential(remote, remote.url);
  const configured = await configuredHeaders(remote, signal);
  if (configured.authorization) {
    const next = `To use OAuth, remove that header from servers.${remote.key}.`;
    throw new Failure('CONFIG', `its entry sets the Authorization header. ${next}`);
  }
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' });
  for (const init of [{ method: 'POST', body: ping }, { method: 'GET' }]) {
    const request = toRequest(remote.url, { ...init, headers });
    const response = await follow(remote, request, configured, signal);
    discard(response.body);
    if (response.status === 401 || response.ok) return extractWWWAuthenticateParams(response);
  }
  return {};
}

/** The system opens whatever program is registered for a scheme, and the user will type a password. */
async function vetForBrowser(remote: Remote, url: URL): Promise<void> {
  requireConfidential(remote, url);
  const scope = await remote.scopeFor(answerDeadline());
  const target = httpTarget('GET', url);
  const ruling = decideOnName(scope.settings.policy, target);
  if (ruling?.verdict === 'deny') uphold(scope, target, ruling);
}
