import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../support/client.ts';
import { allowing } from '../support/engine.ts';
import { everythingIn, scratchDirectory, scratchHome } from '../support/home.ts';
import { ISSUED, signIn, startProtected } from '../support/oauth.ts';
import { startOrigin } from '../support/origin.ts';
import { gateway } from '../support/reach.ts';
import { secretCli, TRACES, VALUE } from '../support/secrets.ts';

// Needs Debian's dbus, gnome-keyring and libsecret-tools.

function start(program, args, env, input = '') {
  const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'ignore'] });
  child.stdin.on('error', () => {}).end(input);
  const closed = once(child, 'close');
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
  };
  onTestFinished(stop);
  return { child, stop };
}

/** A private session bus. It starts no service by itself, so nothing outlives the test. */
async function startBus(user = scratchDirectory()) {
  const runtime = scratchDirectory();
  const config = join(runtime, 'bus.conf');
  writeFileSync(
    config,
    `<busconfig><type>session</type><listen>unix:path=${runtime}/socket</listen>
     <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
     </busconfig>`,
  );
  const base = { PATH: process.env.PATH, HOME: user, XDG_RUNTIME_DIR: runtime };
  const bus = start('dbus-daemon', ['--config-file', config, '--print-address'], base);
  const [address] = await once(bus.child.stdout, 'data');
  return {
    user,
    stop: bus.stop,
    env: { ...base, DBUS_SESSION_BUS_ADDRESS: String(address).trim() },
  };
}

/** A desktop login: a bus, and an unlocked gnome-keyring whose files are under `user`. */
async function logIn(user?) {
  const bus = await startBus(user);
  const { env } = bus;
  const args = ['--foreground', '--unlock', '--components=secrets'];
  const keyring = start('gnome-keyring-daemon', args, env, 'login password');
  const run = (program, ...rest) =>
    execFileSync(program, rest, { env, encoding: 'utf8', stdio: 'pipe' });
  const service = (method, ...rest) =>
    run(
      'dbus-send',
      '--print-reply',
      '--dest=org.freedesktop.secrets',
      '/org/freedesktop/secrets',
      `org.freedesktop.Secret.Service.${method}`,
      ...rest,
    );
  await vi.waitFor(() => expect(service('ReadAlias', 'string:default')).toContain('login'), 10_000);
  return {
    ...bus,
    daemon: keyring.child,
    contents: () => run('secret-tool', 'search', '--all', 'service', 'MCP Toolgate'),
    lock: () => service('Lock', 'array:objpath:/org/freedesktop/secrets/collection/login'),
    logOut: () => Promise.all([keyring.stop(), bus.stop()]),
  };
}

/** A home with a secret bound to an origin. Its servers get no session variables unless given. */
async function setUp() {
  const origin = await startOrigin();
  const home = scratchHome({ ...allowing(origin), secrets: { api: { origins: [origin.url] } } });
  return {
    home,
    origin,
    set: (input, env, ...flags) => secretCli(home, ['set', 'api', ...flags], { input, env }),
    serve: async (env = {}) => {
      // Keeps the last resort, the user's usual bus, inside the test.
      const server = await connect(home, { env: { XDG_RUNTIME_DIR: home.root, ...env } });
      const request = (more = {}) => server.call('http_request', { url: origin.url, ...more });
      const tokenSent = async (more = {}) => {
        await request({ secret: 'api', ...more });
        return origin.requests.at(-1).headers.authorization.slice('Bearer '.length);
      };
      return { request, tokenSent };
    },
  };
}

test('a server with no session variables reads, and follows, what is set in the keychain', async () => {
  const session = await logIn();
  const { env } = session;
  const { home, set, serve } = await setUp();
  expect(await set(`${VALUE}\n`, env)).toMatchObject({
    code: 0,
    stdout: 'Stored "api" in the OS keychain.\n',
  });
  expect(session.contents()).toContain(`secret = ${VALUE}\n`);
  expect((await secretCli(home, ['list'])).stdout).toMatch(/api +keychain/);

  const { tokenSent } = await serve();
  expect(await tokenSent()).toBe(VALUE);
  expect(everythingIn(home)).not.toMatch(TRACES);

  await set('the-second-value', env);
  expect(await tokenSent()).toBe('the-second-value');
  expect(session.contents()).not.toMatch(TRACES);

  await secretCli(home, ['delete', 'api'], { env });
  await expect(tokenSent()).rejects.toThrow(/^CONFIG: .*toolgate secret set api/);
  expect(session.contents()).toBe('');
});

test('a sign-in stays in the keychain when a server with no session variables refreshes it', async () => {
  const { env, contents } = await logIn();
  const oauth = await startProtected();
  const home = scratchHome(oauth.config());
  expect((await signIn(home, undefined, { flags: [], env })).message).toContain('OS keychain');

  const { echo } = await gateway(home, { env: { XDG_RUNTIME_DIR: home.root } });
  for (const round of [1, 2]) {
    oauth.accessTokens.clear();
    expect(await echo('in')).toBe('in');
    expect(oauth.refreshes()).toBe(round);
  }
  expect(contents()).toContain([...oauth.refreshTokens.keys()][0]);
  expect(everythingIn(home)).not.toMatch(ISSUED);
});

test('each home has entries of its own', async () => {
  const { env, contents } = await logIn();
  const [first, second] = [await setUp(), await setUp()];
  await first.set('the-first-value', env);
  await second.set('the-second-value', env);
  expect(contents().match(/^secret = /gm)).toHaveLength(2);
  await secretCli(second.home, ['delete', 'api'], { env });
  expect(await (await first.serve()).tokenSent()).toBe('the-first-value');
});

test('a value outlives the session, and is out of reach, not lost, between sessions', async () => {
  const before = await logIn();
  const { set, serve } = await setUp();
  await set(VALUE, before.env);
  await before.logOut();
  await expect((await serve()).tokenSent()).rejects.toThrow(
    /^CONFIG: .*keychain, which cannot be read/,
  );

  const after = await logIn(before.user);
  expect(await (await serve(after.env)).tokenSent()).toBe(VALUE);
});

test('a locked keychain is named, and is not given up for a file', async () => {
  const session = await logIn();
  const { home, set, serve } = await setUp();
  await set(VALUE, session.env);
  session.lock();
  const { tokenSent } = await serve();
  await expect(tokenSent()).rejects.toThrow(/^CONFIG: .*locked.*unlock it/);
  expect(await set('the-second-value', session.env)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/locked.*--file/),
  });
  expect(everythingIn(home)).not.toContain('the-second-value');

  const deleted = await secretCli(home, ['delete', 'api'], { env: session.env });
  expect(deleted.stdout).toContain('still in the OS keychain');
  await expect(tokenSent()).rejects.toThrow(/has no value/);
});

test('a keychain that does not answer holds up only the calls that need it', async () => {
  const session = await logIn();
  const { set, serve } = await setUp();
  await set(VALUE, session.env);
  const { request, tokenSent } = await serve();
  session.daemon.kill('SIGSTOP');

  // More callers than Node has threads for such work.
  const waiting = Promise.all(Array.from({ length: 8 }, () => tokenSent()));
  await expect(tokenSent({ timeout: 0.5 })).rejects.toThrow(
    /^TIMEOUT: .*keychain, which may be locked/,
  );
  expect((await request()).status).toBe(200);

  session.daemon.kill('SIGCONT');
  expect(await waiting).toEqual(Array(8).fill(VALUE));
});

test('moving a value to the file takes it out of the keychain', async () => {
  const session = await logIn();
  const { set } = await setUp();
  await set(VALUE, session.env);
  expect(session.contents()).toMatch(TRACES);
  await set(VALUE, session.env, '--file');
  expect(session.contents()).toBe('');
});

test.each([
  ['no bus', async () => ({ XDG_RUNTIME_DIR: scratchDirectory() })],
  ['a bus with no keychain', async () => (await startBus()).env],
])("with %s the value goes to the file, not to the kernel's keyring", async (_what, session) => {
  const { set, serve } = await setUp();
  const { stdout } = await set(VALUE, await session());
  expect(stdout).toMatch(/owner-only file .*There is no OS keychain here/);
  expect(await (await serve()).tokenSent()).toBe(VALUE);
});

test('a value too long for Windows is encrypted in the home, under a key in the keychain', async () => {
  const { env, contents } = await logIn();
  const { home, set, serve } = await setUp();
  const { tokenSent } = await serve();
  const entries = () => contents().match(/(?<=^secret = ).*/gm);
  const [long, next] = [VALUE.repeat(100), VALUE.repeat(101)];
  await set('short', env);

  expect((await set(long, env)).stdout).toContain('encrypted, with its key in the OS keychain');
  const keys = entries();
  expect([keys, await tokenSent()]).toEqual([[expect.stringMatching(/^[\da-f]{64}$/)], long]);
  await set(next, env);
  expect([entries(), await tokenSent()]).toEqual([keys, next]);
  expect(everythingIn(home)).not.toMatch(TRACES);

  await set('short again', env);
  expect([entries(), await tokenSent()]).toEqual([['short again'], 'short again']);
  await set(long, env);
  await secretCli(home, ['delete', 'api'], { env });
  expect(entries()).toBeNull();
});
