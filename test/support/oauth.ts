import { spawn } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { SERVER } from './client.ts';
import { startOrigin } from './origin.ts';
import { startRemote } from './remote.ts';

/** Every credential that the authority makes has this in it, and none looks like one. */
export const ISSUED = /kkzzq/;

const credential = () => `kkzzq${randomUUID()}`;

const json = (response, status, body) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** An MCP server, and a strict authorisation server for it: PKCE, one resource, rotating tokens. */
export async function startProtected(kind = 'modern') {
  const codes = new Map();
  const state = {
    /** Redirect URIs and secrets, by id. */
    clients: new Map(),
    /** Each maps to its scope. */
    accessTokens: new Map(),
    refreshTokens: new Map(),
    grants: [],
    metadata: {},
    expiresIn: 3600,
    scopeNeeded: 'read',
    /** Sees each token request first, and may answer it. */
    onToken: undefined,
  };

  function authorize(query, response) {
    const isKnown = state.clients.get(query.client_id)?.redirect === query.redirect_uri;
    if (!isKnown || query.code_challenge_method !== 'S256') return response.writeHead(400).end();
    const code = credential();
    codes.set(code, query);
    const back = new URLSearchParams({ code, state: query.state, iss: authority.url });
    response.writeHead(302, { location: `${query.redirect_uri}?${back.toString()}` }).end();
  }

  async function token({ body, headers }, response) {
    const form = Object.fromEntries(new URLSearchParams(body));
    state.grants.push(form.grant_type);
    if (await state.onToken?.(form, response)) return;
    const [id, secret] = headers.authorization
      ? atob(headers.authorization.slice(6)).split(':')
      : [form.client_id];
    const client = state.clients.get(id);
    if (!client || client.secret !== secret)
      return json(response, 401, { error: 'invalid_client' });
    if (form.resource !== remote.url) return json(response, 400, { error: 'invalid_target' });

    const asked = codes.get(form.code);
    const isProven =
      asked && asked.code_challenge === hash('sha256', form.code_verifier, 'base64url');
    const scope = isProven ? asked.scope : state.refreshTokens.get(form.refresh_token);
    codes.delete(form.code);
    state.refreshTokens.delete(form.refresh_token);
    if (!scope) return json(response, 400, { error: 'invalid_grant' });
    const tokens = { access_token: credential(), refresh_token: credential() };
    state.accessTokens.set(tokens.access_token, scope);
    state.refreshTokens.set(tokens.refresh_token, scope);
    json(response, 200, { ...tokens, scope, token_type: 'Bearer', expires_in: state.expiresIn });
  }

  const authority = await startOrigin((request, response) => {
    const { pathname, searchParams } = new URL(request.url, authority.url);
    if (pathname === '/authorize') return authorize(Object.fromEntries(searchParams), response);
    if (pathname === '/token') return token(request, response);
    if (pathname === '/revoke') {
      const known = state.refreshTokens.delete(new URLSearchParams(request.body).get('token'));
      return response.writeHead(known ? 200 : 503).end();
    }
    if (pathname === '/register') {
      const [asked, client_id] = [JSON.parse(request.body), randomUUID()];
      state.clients.set(client_id, { redirect: asked.redirect_uris[0] });
      return json(response, 201, { ...asked, client_id });
    }
    json(response, 200, {
      issuer: authority.url,
      authorization_endpoint: `${authority.url}/authorize`,
      token_endpoint: `${authority.url}/token`,
      registration_endpoint: `${authority.url}/register`,
      revocation_endpoint: `${authority.url}/revoke`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none', 'client_secret_basic'],
      authorization_response_iss_parameter_supported: true,
      ...state.metadata,
    });
  });

  const remote = await startRemote(kind, {
    before({ url, headers }, response) {
      if (url === '/about') {
        return json(response, 200, {
          resource: remote.url,
          authorization_servers: [authority.url],
        });
      }
      const scope = state.accessTokens.get(headers.authorization?.slice(7));
      if (scope?.split(' ').includes(state.scopeNeeded)) return false;
      const error = scope ? 'insufficient_scope' : 'invalid_token';
      const challenge = `Bearer error="${error}", scope="${state.scopeNeeded}", resource_metadata="${remote.origin}/about"`;
      return response.writeHead(scope ? 403 : 401, { 'www-authenticate': challenge }).end();
    },
  });

  const config = (more = {}) => ({
    network: { allow: [authority.host] },
    servers: { far: { url: remote.url, ...more } },
  });
  const refreshes = () => state.grants.filter((grant) => grant === 'refresh_token').length;
  return Object.assign(state, { remote, authority, config, refreshes });
}

/** Runs `toolgate sign-in` as the editor does. `browse` stands for the user's browser. */
export async function signIn(
  home,
  browse: (url: string, stdin) => unknown = (url) => fetch(url),
  { flags = ['--file'], env = {} } = {},
) {
  const args = [SERVER, 'sign-in', 'far', '--json', ...flags, '--home', home.root];
  const child = spawn(process.execPath, args, { env: { HOME: home.root, ...env } });
  onTestFinished(() => void child.kill());
  const closed = once(child, 'close');
  const outcome = { stderr: '', url: undefined, message: undefined };
  child.stderr.on('data', (chunk) => (outcome.stderr += chunk));
  for await (const line of createInterface(child.stdout)) {
    const said = JSON.parse(line);
    Object.assign(outcome, said);
    if (said.url) await browse(said.url, child.stdin);
  }
  const [code] = await closed;
  return { ...outcome, code };
}
