import { once } from 'node:events';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { defaultConfig } from '../../../src/config/parse.ts';
import { decideOnName } from '../../../src/policy/decide.ts';
import { compilePolicy } from '../../../src/policy/network-policy.ts';
import { accessFor, checkSite } from '../../../src/server/http/access.ts';
import { createToken, revokeToken } from '../../../src/store/tokens.ts';
import { runCli } from '../../support/client.ts';
import { allowing } from '../../support/engine.ts';
import { auditOf, everythingIn, scratchDirectory, scratchHome } from '../../support/home.ts';
import { startOrigin } from '../../support/origin.ts';
import { fc } from '../../support/property.ts';
import { eventually, rpc, startService } from '../../support/service.ts';

// Nothing in this group is bound, dialled or looked up.
describe('the decisions', () => {
  const access = (host, settings = {}, auth = true) =>
    accessFor({ host, auth }, { ...defaultConfig().serve, ...settings });
  const NAMED = { allowedHosts: ['Tools.Example.com'] };

  test.each(['127.0.0.1', '127.8.8.8', '::1', 'localhost'])('%s is this machine alone', (host) => {
    expect(access(host, {}, false)).toMatchObject({ exposed: false, needsToken: false });
  });

  test.each([
    ['0.0.0.0', {}],
    ['::', {}],
    ['192.0.2.1', {}],
    ['128.0.0.1', {}],
    ['127.0.0.1', NAMED],
  ])('%s with %o is exposed, and needs a token', (host, settings) => {
    expect(access(host, settings).exposed).toBe(true);
    expect(() => access(host, settings, false)).toThrow(/--no-auth is only for this machine/);
  });

  test.each(['', '0', 'example.com', '127.0.0.1.example.com'])('--host "%s" is refused', (host) => {
    expect(() => access(host)).toThrow(/takes an IP address/);
  });

  const local = access('127.0.0.1', { allowedOrigins: ['https://app.example.com'] });
  const exposed = access('0.0.0.0', NAMED);
  test.each([
    [local, 'LOCALHOST:1', undefined, true],
    [local, '[::1]:1', 'http://[::1]:1', true],
    [local, 'localhost:1', 'https://app.example.com', true],
    [local, 'localhost:1', 'http://localhost:2', false],
    [local, 'localhost:1', 'https://app.example.com.example.net', false],
    [local, 'localhost:1', 'null', false],
    [local, 'example.com:1', 'http://example.com:1', false],
    [local, '192.0.2.1:1', undefined, false],
    [local, undefined, undefined, false],
    [exposed, '192.0.2.1:1', undefined, true],
    [exposed, 'tools.example.com', undefined, true],
    [exposed, 'other.example.com', undefined, false],
  ])('Host and Origin, case %#', async (given, host, origin, isLetIn) => {
    const status = await Promise.resolve()
      .then(() => checkSite(given, { host, origin }))
      .catch((refusal) => refusal.status);
    expect(status).toBe(isLetIn ? undefined : 403);
  });

  test('no name passes for containing one of ours', () => {
    const ours = fc.constantFrom('localhost', '127.0.0.1', '[::1]', 'tools.example.com');
    fc.assert(
      fc.property(
        ours,
        fc.constantFrom('.', '@', ':', '#', '/'),
        fc.domain(),
        (name, glue, other) => {
          for (const host of [name + glue + other, other + glue + name])
            expect(() => checkSite(exposed, { host })).toThrow(/Host/);
        },
      ),
    );
  });

  test.each([
    [false, [], 'allow'],
    [true, [], 'ask'],
    [true, ['127.0.0.1:5432'], 'allow'],
  ])('exposed: %s, with rules %j, a loopback probe gets %s', async (isExposed, allow, verdict) => {
    const policy: any = await compilePolicy({ ...defaultConfig().network, allow }, isExposed);
    const target = { kind: 'probe', host: '127.0.0.1', port: 5432 } as const;
    expect(decideOnName(policy.value, target).verdict).toBe(verdict);
  });
});

test.each([
  ['on, for this machine', {}, true],
  ['off, behind a proxy', { serve: { allowedHosts: ['tools.example.com'] } }, false],
])('the working directory and loopback probes are %s', async (_when, settings, areOn) => {
  const { port, url } = await startOrigin();
  const cwd = scratchDirectory();
  const toolFile = join(cwd, '.toolgate', 'tools.json');
  mkdirSync(join(cwd, '.toolgate'));
  writeFileSync(join(cwd, 'note.txt'), 'hello');
  const greet = { description: 'Greets.', http: { url } };
  writeFileSync(toolFile, JSON.stringify({ tools: { greet } }));
  const home = scratchHome(settings);
  const { sha256 } = JSON.parse((await runCli(home, 'tools', 'review', toolFile, '--json')).stdout);
  expect((await runCli(home, 'tools', 'approve', toolFile, '--sha256', sha256)).code).toBe(0);

  const { client, call } = await (await startService(home, { cwd })).connect();
  const outcomes = await Promise.allSettled([
    call('read_local_file', { path: join(cwd, 'note.txt') }),
    call('tcp_connect', { host: '127.0.0.1', port }),
  ]);
  const denied = { reason: { message: expect.stringMatching(/^DENIED/) } };
  const outcome = areOn ? { status: 'fulfilled' } : denied;
  expect(outcomes).toMatchObject([outcome, outcome]);
  expect((await client.listTools()).tools.some(({ name }) => name === 'greet')).toBe(areOn);
});

describe('tokens', () => {
  test('a first start says how to get one, which works at once and is written nowhere', async () => {
    const home = scratchHome();
    const service = await startService(home, { name: '' });
    expect(service.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    await eventually(() => expect(service.log()).toContain('toolgate token create NAME'));
    expect(await service.send(rpc('ping'))).toMatchObject({
      status: 401,
      headers: { 'www-authenticate': 'Bearer' },
    });

    const token = (await runCli(home, 'token', 'create', 'ci')).stdout.trim();
    expect((await service.send(rpc('get_current_time'), { token })).status).toBe(200);
    expect((await service.send(rpc('ping'), { token: `${token}0` })).status).toBe(401);
    const { stdout } = await runCli(home, 'token', 'list');
    expect(stdout).toMatch(/^ci +- +\d{4}-/m);
    expect(stdout + service.log() + everythingIn(home)).not.toContain(token.slice(-32));
    const forOthers = process.platform === 'win32' ? 0 : 0o077;
    expect(statSync(join(home.tokens, 'ci.json')).mode & forOthers).toBe(0);

    expect((await runCli(home, 'token', 'revoke', 'ci')).code).toBe(0);
    expect((await service.send(rpc('ping'), { token })).status).toBe(401);
  });

  test('bad requests for one are refused with the cause', async () => {
    const home = scratchHome({ profiles: { docs: {} } });
    await runCli(home, 'token', 'create', 'ci', '--profile', 'docs');
    const said = async (...args) => (await runCli(home, 'token', ...args)).stderr;
    expect(await said('create', 'ci')).toContain('Revoke it first');
    expect(await said('create', '../ci')).toContain("A token's name is");
    expect(await said('create', 'other', '--profile', 'doc')).toContain('no profile "doc"');
    expect(await said('revoke', 'other')).toContain('no token "other"');
    writeFileSync(join(home.tokens, 'torn.json'), '{"sha');
    expect((await runCli(home, 'token', 'list')).stdout).toMatch(/^NAME.*\nci +docs .*\n$/);
  });

  test('revoking one ends its streams, its sockets and its calls', async () => {
    const origin = await startOrigin(() => {});
    const home = scratchHome(allowing(origin));
    const service = await startService(home);
    const notifications = { toolsListChanged: true };
    const streams = [
      await service.open(undefined, { ...(await service.session()), method: 'GET' }),
      await service.open(...service.newEra('subscriptions/listen', { notifications })),
    ];
    const socket = service.openSocket();
    await once(socket, 'open');
    const closed = once(socket, 'close');
    const answer = service.send(rpc('http_request', { url: origin.url }));
    await eventually(() => expect(origin.requests).toHaveLength(1));

    revokeToken(home, 'alice');
    await Promise.all(streams.map((stream) => text(stream)));
    expect((await closed)[0]).toBe(1008);
    expect((await answer).body.error.message).toBe('FAILED: The token was revoked.');
    await eventually(async () => expect((await auditOf(home))[0].status).toBe('CANCELLED'));
  });

  test('one whose file is overwritten in place gives way to its successor', async () => {
    const [home, seed] = [scratchHome(), scratchHome()];
    const service = await startService(home);
    const socket = service.openSocket();
    await once(socket, 'open');
    const closed = once(socket, 'close');

    const token = createToken(seed, 'alice');
    writeFileSync(join(home.tokens, 'alice.json'), readFileSync(join(seed.tokens, 'alice.json')));
    expect((await closed)[0]).toBe(1008);
    await eventually(async () =>
      expect((await service.send(rpc('ping'), { token })).status).toBe(200),
    );
    expect((await service.send(rpc('ping'))).status).toBe(401);
  });

  test('--no-auth needs none, but still refuses a wrong one', async () => {
    const service = await startService(scratchHome(), { name: '', args: ['--no-auth'] });
    expect(await (await service.connect()).call('get_current_time')).toHaveProperty('timezone');
    expect((await service.send(rpc('ping'), { token: 'wrong' })).status).toBe(401);
  });

  test('a browser offers one as a subprotocol, which is not echoed', async () => {
    const service = await startService(scratchHome());
    const socket = service.openSocket({ token: '', protocols: [`bearer.${service.token}`, 'mcp'] });
    await once(socket, 'open');
    expect(socket.protocol).toBe('mcp');
    await expect(once(service.openSocket({ token: '' }), 'open')).rejects.toThrow('401');
  });
});

test('Host and Origin are checked on requests and sockets, and a listed origin gets CORS', async () => {
  const origin = 'https://app.example.com';
  const service = await startService(scratchHome({ serve: { allowedOrigins: [origin] } }));
  for (const headers of [{ host: 'example.com' }, { origin: 'https://example.com' }]) {
    expect((await service.send(rpc('ping'), { headers })).status).toBe(403);
    await expect(once(service.openSocket({ headers }), 'open')).rejects.toThrow('403');
  }
  const headers = { origin, 'access-control-request-headers': 'authorization' };
  expect(await service.send(undefined, { method: 'OPTIONS', token: '', headers })).toMatchObject({
    status: 204,
    headers: {
      'access-control-allow-origin': origin,
      'access-control-allow-headers': 'authorization',
    },
  });
});
