import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { hasSignIn } from '../src/store/servers/sign-in-slot.ts';
import { SignInNeeded } from '../src/upstream/remote/failures.ts';
import { runCli } from './support/client.ts';
import { configure, everythingIn, scratchHome } from './support/home.ts';
import { ISSUED, signIn, startProtected } from './support/oauth.ts';
import { closedPort, startOrigin } from './support/origin.ts';
import { asMode, modeOf } from './support/platform.ts';
import { reach } from './support/reach.ts';
import { KINDS } from './support/remote.ts';
import { storeInFile } from './support/secrets.ts';

async function signedIn(kind?) {
  const oauth = await startProtected(kind);
  const home = scratchHome(oauth.config());
  expect(await signIn(home)).toMatchObject({ code: 0, stderr: '' });
  return { oauth, home };
}

const redirectOf = async (url) =>
  new URL((await fetch(url, { redirect: 'manual' })).headers.get('location'));

test.each(KINDS)('a %s server is signed in to, refreshed and signed out of', async (kind) => {
  const { oauth, home } = await signedIn(kind);
  const { call } = await reach(home);
  const [token] = oauth.accessTokens.keys();
  expect(await call('echo', `it is ${token}`)).toBe('it is [redacted]');

  for (const round of [1, 2]) {
    oauth.accessTokens.clear();
    expect(await Promise.all([call('echo', 'a'), call('echo', 'b')])).toEqual(['a', 'b']);
    expect(oauth.refreshes()).toBe(round);
  }
  expect(oauth.remote.calls).toHaveLength(5);

  expect((await runCli(home, 'sign-out', 'far')).stdout).toBe('Signed out of "far".\n');
  expect(oauth.refreshTokens.size).toBe(0);
  await expect(call('echo')).rejects.toBeInstanceOf(SignInNeeded);
  await expect(reach(home)).rejects.toThrow(`toolgate sign-in far --home "${home.root}"`);
  expect(everythingIn(home)).not.toMatch(ISSUED);
});

test('a sign-out deletes the tokens when they cannot be revoked, or the entry is gone', async () => {
  const { oauth, home } = await signedIn();
  oauth.refreshTokens.clear();
  expect((await runCli(home, 'sign-out', 'far')).stdout).toContain('could not be revoked');
  expect(hasSignIn(home, 'far')).toBe(false);

  await signIn(home);
  configure(home, {});
  expect((await runCli(home, 'sign-out', 'far')).stdout).toContain('Signed out');
  expect((await runCli(home, 'sign-out', 'far')).stdout).toContain('Not signed in');
});

test('tokens are in an owner-only file that is not among the secrets', async () => {
  const { home } = await signedIn();
  const folder = join(home.secrets, 'oauth');
  const file = readdirSync(folder).find((name) => name.endsWith('.json'));
  expect(modeOf(join(folder, file))).toBe(asMode(0o600));
  expect((await runCli(home, 'secret', 'list')).stdout).toContain('No secrets');
});

test('a token is not sent once the entry has another url', async () => {
  const { oauth, home } = await signedIn();
  configure(home, oauth.config({ url: `${oauth.remote.url}/other` }));
  await expect(reach(home)).rejects.toBeInstanceOf(SignInNeeded);
  expect(oauth.remote.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('a token past its lifetime is refreshed before it is used', async () => {
  const oauth = await startProtected();
  const home = scratchHome(oauth.config());
  oauth.expiresIn = 0.001;
  await signIn(home);
  const [first] = oauth.accessTokens.keys();
  oauth.expiresIn = 3600;
  await reach(home);
  expect(oauth.refreshes()).toBe(1);
  expect(JSON.stringify(oauth.remote.requests)).not.toContain(first);
});

test('a fault in a refresh keeps the sign-in, and a refusal ends it', async () => {
  const { oauth, home } = await signedIn();
  const { call } = await reach(home);
  oauth.accessTokens.clear();
  oauth.onToken = ({ refresh_token }, response) =>
    response.writeHead(503).end(`{"error":"server_error","error_description":"${refresh_token}"}`);
  await expect(call('echo')).rejects.toThrow('could not be refreshed: server_error: [redacted].');
  oauth.onToken = undefined;
  expect(await call('echo', 'back')).toBe('back');

  oauth.accessTokens.clear();
  oauth.refreshTokens.clear();
  await expect(call('echo')).rejects.toThrow('needs a new sign-in');
  await expect(call('echo')).rejects.toBeInstanceOf(SignInNeeded);
  expect(oauth.refreshes()).toBe(3);
});

test('a refresh that its call abandons is still stored', async () => {
  const { oauth, home } = await signedIn();
  const { call } = await reach(home);
  const cancel = new AbortController();
  oauth.accessTokens.clear();
  oauth.onToken = () => cancel.abort(new Error('enough'));
  await expect(call('echo', '', { signal: cancel.signal })).rejects.toThrow('enough');
  expect(await call('echo', 'next')).toBe('next');
  expect(oauth.refreshes()).toBe(1);
});

test('a refresh token does not follow a redirect to another origin', async () => {
  const { oauth, home } = await signedIn();
  const other = await startOrigin();
  configure(home, { ...oauth.config(), network: { allow: [oauth.authority.host, other.host] } });
  oauth.accessTokens.clear();
  oauth.onToken = (_form, response) => response.writeHead(307, { location: other.url }).end();
  await expect(reach(home)).rejects.toThrow('could not be refreshed');
  expect(other.connections()).toBe(0);
});

test('a scope that a call turns out to need is added at the next sign-in', async () => {
  const { oauth, home } = await signedIn();
  const { call } = await reach(home);
  oauth.scopeNeeded = 'write';
  await expect(call('echo')).rejects.toThrow('to be granted more access');
  oauth.scopeNeeded = 'read';
  const { url } = await signIn(home);
  expect(new URL(url).searchParams.get('scope')).toBe('read write');
  oauth.scopeNeeded = 'write';
  expect(await call('echo', 'written')).toBe('written');
});

test('a client from the settings is used in place of registration', async () => {
  const oauth = await startProtected();
  oauth.metadata = { registration_endpoint: undefined };
  const home = scratchHome(oauth.config());
  expect((await signIn(home)).stderr).toContain('set servers.far.oauth.clientId');

  const callbackPort = await closedPort();
  const redirect = `http://127.0.0.1:${callbackPort}/callback`;
  oauth.clients.set('ours', { redirect, secret: 'hush-hush' });
  await storeInFile(home, 'app', 'hush-hush');
  const client = { clientId: 'ours', clientSecret: 'app', callbackPort };
  configure(home, { ...oauth.config({ oauth: client }), secrets: { app: {} } });
  expect(await signIn(home)).toMatchObject({ code: 0 });
  oauth.accessTokens.clear();
  expect(await (await reach(home)).call('echo', 'in')).toBe('in');
  expect(everythingIn(home).match(/hush-hush/g)).toHaveLength(1);
});

test('a visit with another state is turned away, and the sign-in goes on', async () => {
  const oauth = await startProtected();
  const outcome = await signIn(scratchHome(oauth.config()), async (url) => {
    const back = await redirectOf(url);
    const stale = new URL(back);
    stale.searchParams.set('state', 'of an older tab');
    expect((await fetch(stale)).status).toBe(400);
    expect(oauth.grants).toEqual([]);
    expect(await (await fetch(back)).text()).toContain('signed in to "far"');
  });
  expect(outcome).toMatchObject({ code: 0, message: expect.stringContaining('Signed in') });
});

test('the last address can be pasted, from a browser on another machine', async () => {
  const home = scratchHome((await startProtected()).config());
  await signIn(home, async (url, stdin) => stdin.write(`${(await redirectOf(url)).href}\n`));
  expect(hasSignIn(home, 'far')).toBe(true);
});

test.each([
  [{ code: '', error: 'access_denied' }, 'failed: access_denied.', 0],
  [{ iss: 'https://other.test' }, 'Issuer mismatch', 0],
  [{ code: 'not-the-one' }, 'refused the code', 1],
])('a return with %j fails, and leaves the last sign-in', async (change, message, exchanges) => {
  const { oauth, home } = await signedIn();
  const outcome = await signIn(home, async (url) => {
    const back = await redirectOf(url);
    for (const [name, value] of Object.entries(change)) back.searchParams.set(name, value);
    expect(await (await fetch(back)).text()).toContain('failed');
  });
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(oauth.grants).toHaveLength(1 + exchanges);
  expect(await (await reach(home)).call('echo', 'still')).toBe('still');
});

test('the authorisation server is subject to the network policy', async () => {
  const oauth = await startProtected();
  const outcome = await signIn(scratchHome({ servers: oauth.config().servers }));
  expect(outcome.code).toBe(3);
  expect(outcome.stderr).toContain(`adding "${oauth.authority.host}" to network.allow`);
  expect(oauth.authority.connections()).toBe(0);
});

test.each(['file:///tmp/x', 'vscode://x/y', 'http://lan.test/login'])(
  'a browser is not given %s',
  async (authorization_endpoint) => {
    const oauth = await startProtected();
    oauth.metadata = { authorization_endpoint };
    const browse = vi.fn();
    const outcome = await signIn(scratchHome(oauth.config()), browse);
    expect(outcome.stderr).toContain('only over HTTPS');
    expect(browse).not.toHaveBeenCalled();
  },
);

test('variables in the url are filled in, as they are for a call', async () => {
  const oauth = await startProtected();
  const home = scratchHome(oauth.config({ url: '${FAR}/mcp' }));
  const env = { FAR: oauth.remote.origin };
  expect(await signIn(home, undefined, { env })).toMatchObject({ code: 0 });
  configure(home, oauth.config());
  expect(await (await reach(home)).call('echo', 'in')).toBe('in');
});

test('a key that is not a remote server is named as that', async () => {
  const home = scratchHome({ servers: { near: { command: 'x' } } });
  const { code, stderr } = await runCli(home, 'sign-in', 'near');
  expect([code, stderr]).toEqual([2, expect.stringContaining('no remote server "near"')]);
});
