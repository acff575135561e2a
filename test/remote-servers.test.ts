import { expect, test, vi } from 'vitest';
import { connect, runCli } from './support/client.ts';
import { auditOf, everythingIn, scratchHome } from './support/home.ts';
import { ISSUED, signIn, startProtected } from './support/oauth.ts';
import { gateway } from './support/reach.ts';
import { KINDS, startRemote } from './support/remote.ts';
import { storeInFile, TRACES, VALUE } from './support/secrets.ts';

const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 100 });

async function signedIn() {
  const oauth = await startProtected();
  const home = scratchHome(oauth.config());
  await signIn(home);
  return { oauth, home };
}

const ERAS = ['legacy', 'auto'];

test.each(KINDS.flatMap((kind) => ERAS.map((mode) => [kind, mode])))(
  'a %s server with a secret header serves a client that negotiates as %s',
  async (kind, mode) => {
    const remote = await startRemote(kind, {
      before: ({ headers }, response) =>
        headers.authorization !== `Bearer ${VALUE}` && response.writeHead(401).end(),
    });
    const far = { url: remote.url, secretHeaders: { Authorization: 'Bearer {{key}}' } };
    const home = scratchHome({ servers: { far }, secrets: { key: { env: 'KEY' } } });
    const options = { versionNegotiation: { mode } };
    const { echo, callTool, log } = await gateway(home, { options, env: { KEY: VALUE } });

    expect(await echo('hello')).toBe('hello');
    const onprogress = () => (remote.mayFinish = true);
    expect((await callTool('far_count', {}, { onprogress })).isError).toBeFalsy();
    expect(await auditOf(home)).toContainEqual(expect.objectContaining({ tool_name: 'far_echo' }));
    expect(everythingIn(home) + log()).not.toMatch(TRACES);
  },
);

test('a secret that an error repeats reaches no result, log or record', async () => {
  const remote = await startRemote('modern', {
    before: ({ body, headers }, response) =>
      body.includes('tools/call') && response.writeHead(500).end(`I got ${headers['x-a']}`),
  });
  const far = { url: remote.url, secretHeaders: { 'X-A': '{{key}}' } };
  const home = scratchHome({ servers: { far }, secrets: { key: { env: 'KEY' } } });
  const { echo, log } = await gateway(home, { env: { KEY: VALUE } });
  expect(await echo('a')).toMatch(/^FAILED: .*HTTP 500. I got \[redacted\]/);
  expect(everythingIn(home) + log()).not.toMatch(TRACES);
});

test('a new value of a secret is sent from the next call', async () => {
  const remote = await startRemote('sessions');
  const far = { url: remote.url, secretHeaders: { 'X-A': '{{key}}' } };
  const home = scratchHome({ servers: { far }, secrets: { key: {} } });
  await storeInFile(home, 'key', 'the-first');
  const { echo } = await gateway(home);
  await storeInFile(home, 'key', 'the-second');
  await echo('a');
  expect(remote.requests.at(-1).headers['x-a']).toBe('the-second');
});

test.each(['sessions', 'sse'])('the call after a lost %s session starts another', async (kind) => {
  const remote = await startRemote(kind);
  const { echo } = await gateway(scratchHome({ servers: { far: { url: remote.url } } }));
  await echo('first');
  remote.sessions.clear();
  expect(await echo('lost')).toMatch(/^NETWORK: .*did not run/);
  expect(await echo('next')).toBe('next');
  expect(remote.calls.map((call) => call.arguments.text)).toEqual(['first', 'next']);
});

test('a running server picks up a sign-in and a sign-out', async () => {
  const oauth = await startProtected('sessions');
  const home = scratchHome(oauth.config());
  const { client, callTool, log } = await connect(home);
  const echo = async () => (await callTool('far_echo', { text: 'in' })).content[0].text;
  await until(() => oauth.remote.requests.length > 0);
  expect(oauth.authority.requests).toEqual([]);

  await signIn(home);
  await until(async () => (await client.listTools()).tools.some(({ name }) => name === 'far_echo'));
  expect(await echo()).toBe('in');
  await runCli(home, 'sign-out', 'far');
  expect(await echo()).toMatch(/^CONFIG: .*toolgate sign-in far/);
  expect(everythingIn(home) + log()).not.toMatch(ISSUED);
  await signIn(home);
  expect(await echo()).toBe('in');
});

test('eight processes that meet an expired token make one refresh', async () => {
  const { oauth, home } = await signedIn();
  const servers = await Promise.all(Array.from({ length: 8 }, () => gateway(home)));
  await Promise.all(servers.map(({ echo }) => echo('start')));

  oauth.accessTokens.clear();
  const before = oauth.remote.requests.length;
  oauth.onToken = async () => void (await until(() => oauth.remote.requests.length >= before + 8));
  expect(await Promise.all(servers.map(({ echo }) => echo('in')))).toEqual(Array(8).fill('in'));
  expect(oauth.refreshes()).toBe(1);
}, 90_000);

test('a process that is killed in its refresh does not block another', async () => {
  const { oauth, home } = await signedIn();
  const [doomed, other] = await Promise.all([gateway(home), gateway(home)]);
  oauth.accessTokens.clear();
  oauth.onToken = () => true;
  doomed.echo('never').catch(() => {});
  await until(() => oauth.refreshes() === 1);

  oauth.onToken = undefined;
  const waiting = other.echo('in');
  process.kill(doomed.pid, 'SIGKILL');
  expect(await waiting).toBe('in');
  expect(oauth.refreshes()).toBe(2);
});
