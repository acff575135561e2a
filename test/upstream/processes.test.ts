import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MAX_LOG_BYTES, serverLogPath } from '../../src/store/servers/logs.ts';
import { requestRestart } from '../../src/store/servers/restarts.ts';
import { listServerCopies } from '../../src/store/servers/states.ts';
import { runCli, SERVER, spawnServer } from '../support/client.ts';
import { configure, everythingIn, scratchDirectory, scratchHome } from '../support/home.ts';
import { connectHosting, FIXTURE, fixture, logOf } from '../support/hosting.ts';
import { eventually } from '../support/service.ts';

const homeWith = (entry, more = {}) => scratchHome({ servers: { fx: entry }, ...more });
const callOf = (id, name) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name } });
const isPosix = process.platform !== 'win32';

describe('starting', () => {
  test('lists come from the catalog, and two first calls start the server once', async () => {
    const fx = fixture();
    const home = homeWith(fx.entry);
    const first = await connectHosting(home);
    await first.start();
    await first.client.close();

    const { client, names, about, status } = await connectHosting(home);
    expect(await names()).toHaveLength(14);
    expect((await client.listPrompts()).prompts).toHaveLength(2);
    expect((await status()).fx).toMatchObject({
      listed: true,
      sizes: { fx_echo: expect.any(Number) },
    });
    expect(fx.pids()).toHaveLength(1);

    const [one, two] = await Promise.all([about(), about()]);
    expect(fx.pids().slice(1)).toEqual([one.pid]);
    expect(listServerCopies(home)).toMatchObject([
      { state: { kind: 'running', childPid: two.pid } },
    ]);
  });

  test('a server that hangs is named, and holds up neither the list nor the others', async () => {
    const servers = {
      stuck: { ...fixture('--delay', '600000').entry, timeout: 1 },
      fx: fixture().entry,
    };
    const home = scratchHome({ servers });
    const { names, say } = await connectHosting(home);
    expect(await say('fx_work')).toBe('done');
    expect([(await names()).length, await names('stuck')]).toEqual([14, []]);
    expect(listServerCopies(home)).toContainEqual(
      expect.objectContaining({ key: 'stuck', state: { kind: 'starting' } }),
    );
    await expect(say('stuck_echo')).rejects.toThrow(/^TIMEOUT: The server stuck is still starting/);
  });

  test('a slow server follows the list with list_changed, and a call waits for it', async () => {
    const fx = fixture('--delay', '2500', '--era', 'old');
    const { names, say, heard } = await connectHosting(homeWith(fx.entry));
    expect(await say('fx_work')).toBe('done');
    await eventually(() => expect(heard('tools/list_changed')).toHaveLength(1));
    expect([(await names()).length, fx.pids().length]).toEqual([14, 1]);
  });

  test.each([
    ['ignores the probe', ['--era', 'old', '--probe', 'ignore'], 1],
    ['exits at the probe', ['--era', 'old', '--probe', 'exit'], 2],
    ['has only the new era and is slow', ['--era', 'new', '--delay', '3500'], 2],
  ])('a server that %s works, and its era is remembered', async (_what, flags, spawns) => {
    const fx = fixture(...flags);
    const home = homeWith(fx.entry);
    const { about } = await connectHosting(home);
    expect((await about()).era).toBe(flags[1]);
    expect(fx.pids()).toHaveLength(spawns);
    requestRestart(home, 'fx');
    await about();
    expect(fx.pids()).toHaveLength(spawns + 1);
  });

  test('nothing is started while tools are paused, or for a disabled entry', async () => {
    const fx = fixture();
    const home = homeWith(fx.entry, { paused: true });
    const { say } = await connectHosting(home);
    await expect(say('fx_work')).rejects.toThrow(/^DENIED/);
    configure(home, { servers: { fx: { ...fx.entry, disabled: true } } });
    await expect(say('fx_work')).rejects.toMatchObject({ code: -32602 });
    expect(fx.pids()).toEqual([]);
  });

  test('a missing program is reported with the PATH that was searched', async () => {
    const folder = scratchDirectory();
    const { say, status } = await connectHosting(
      homeWith({ command: 'npx -y x', env: { PATH: folder } }),
    );
    await expect(say('fx_any')).rejects.toThrow(`it is not in the PATH, which is ${folder}`);
    expect((await status()).fx).toMatchObject({
      listed: false,
      problem: expect.stringContaining('"npx"'),
    });
  });

  test('Toolgate refuses to host itself, but can host another home', async () => {
    const home = scratchHome();
    const on = ({ root }) => ({ command: process.execPath, args: [SERVER, '--home', root] });
    configure(home, { servers: { self: on(home), other: on(scratchHome()) } });
    const { start } = await connectHosting(home);
    expect((await start('self')).problem).toContain('cannot host itself');

    expect((await start('other')).listed).toBe(true);
  });

  test('toolgate tools lists a server that has never run, and names one that cannot', async () => {
    const fx = fixture();
    const home = scratchHome({ servers: { fx: fx.entry, empty: {} } });
    const { stdout } = await runCli(home, 'tools');
    expect(stdout).toMatch(/fx_echo.*servers.empty must have either a command or a url/s);
    expect([fx.pids().length, fx.living()]).toEqual([1, []]);
  });

  test('an entry pasted from another client works', async () => {
    const root = scratchDirectory();
    const entry = {
      command: `"${process.execPath}" "${FIXTURE}" 'two words' \${workspaceFolder}/x`,
      env: { GREETING: '${env:HELLO}, ${NOBODY:-world}', PORT: 80 },
      transportType: 'stdio',
      description: 'A fixture',
      autoApprove: ['about'],
      timeout: 600_000,
    };
    const { about } = await connectHosting(homeWith(entry), {
      env: { HELLO: 'Hi' },
      args: ['--root', root],
    });
    expect(await about()).toMatchObject({
      args: ['two words', `${root}/x`],
      env: { GREETING: 'Hi, world', PORT: '80' },
    });
  });
});

describe('output', () => {
  test('a banner on stdout is logged, and the connection goes on', async () => {
    const home = homeWith(fixture('--banner').entry);
    const { say } = await connectHosting(home);
    expect(await say('fx_print', { stream: 'stdout', text: 'chatter' })).toBe('printed');
    await eventually(() =>
      expect(logOf(home, 'fx')).toMatch(
        /stdout: Fixture 1.0 is ready.*no newline.*stdout: chatter/s,
      ),
    );
  });

  test('a line past the limit fails the call, and the connection goes on', async () => {
    const fx = fixture();
    const { say } = await connectHosting(homeWith(fx.entry));
    const flood = { stream: 'stdout', text: 'x', times: 65 * 2 ** 20 };
    await expect(say('fx_print', flood)).rejects.toThrow(/over 64 MB/);
    expect([await say('fx_work'), fx.pids().length]).toEqual(['done', 1]);
  });

  test('stderr is drained into a log that stays bounded', async () => {
    const home = homeWith(fixture().entry);
    const { say } = await connectHosting(home);
    await say('fx_print', { stream: 'stderr', text: `${'noise '.repeat(80)}\n`, times: 10_000 });
    await say('fx_print', { stream: 'stderr', text: 'the end' });
    await eventually(() => expect(logOf(home, 'fx')).toContain('the end'));
    expect(statSync(serverLogPath(home, 'fx')).size).toBeLessThanOrEqual(MAX_LOG_BYTES);
  });

  test('the environment is minimal, and its secrets are masked in results and logs', async () => {
    const value = 'pelican "staircase" 42';
    const entry = { ...fixture().entry, inheritEnv: ['WANTED'], secrets: { KEY: 'key' } };
    const home = homeWith(entry, { secrets: { key: { env: 'SOURCE' } } });
    const env = { SOURCE: value, WANTED: 'yes', UNWANTED: 'no', ELECTRON_RUN_AS_NODE: '1' };
    const { about, say } = await connectHosting(home, { env });
    const seen = (await about()).env;
    expect(seen).toMatchObject({ KEY: '[redacted]', WANTED: 'yes' });
    expect(Object.keys(env).filter((name) => name in seen)).toEqual(['WANTED']);

    await say('fx_print', { stream: 'stderr', text: `It is ${value}.` });
    await eventually(() => expect(logOf(home, 'fx')).toContain('It is [redacted].'));
    expect(everythingIn({ root: home.catalog }) + logOf(home, 'fx')).not.toContain('staircase');
  });
});

describe('restarting', () => {
  test('a crash fails its call, which is not replayed, and the next call starts afresh', async () => {
    const file = join(scratchDirectory(), 'calls');
    const home = homeWith(fixture().entry);
    const { say, about } = await connectHosting(home);
    await expect(say('fx_crash', { file })).rejects.toThrow(
      /^FAILED: The server fx exited with code 3, saying: Error: out of luck\. .*not repeated/,
    );
    expect(listServerCopies(home)).toMatchObject([{ state: { kind: 'failed' } }]);
    expect((await about()).count).toBe(1);
    expect(readFileSync(file, 'utf8')).toBe('called\n');
  });

  test('one that keeps crashing is backed off, until the user restarts it', async () => {
    const fx = fixture();
    const home = homeWith(fx.entry);
    const { say } = await connectHosting(home);
    for (let crash = 0; crash < 4; crash++) await expect(say('fx_crash')).rejects.toThrow(/code 3/);
    await expect(say('fx_work')).rejects.toThrow(/not started again for \d s/);
    expect(fx.pids()).toHaveLength(4);
    requestRestart(home, 'fx');
    expect(await say('fx_work')).toBe('done');
  });

  test('only a change to what is launched replaces the process, and removal stops it', async () => {
    const fx = fixture();
    const home = homeWith(fx.entry);
    const { about, say } = await connectHosting(home);
    await about();
    configure(home, '{ broken');
    await expect(say('fx_about')).rejects.toThrow(/^CONFIG/);
    configure(home, { servers: { fx: { ...fx.entry, timeout: 50 } } });
    expect((await about()).count).toBe(2);

    configure(home, { servers: { fx: { ...fx.entry, env: { MODE: 'next' } } } });
    const next = await about();
    expect([next.env.MODE, fx.living()]).toEqual(['next', [next.pid]]);

    configure(home, {});
    await expect(say('fx_about')).rejects.toMatchObject({ code: -32602 });
    await eventually(() => expect(fx.living()).toEqual([]));
  });
});

describe('the end of input', () => {
  test('quick calls are answered, and one in flight holds nothing up', async () => {
    const fx = fixture();
    const server = spawnServer(homeWith(fx.entry));
    server.send(callOf(1, 'fx_work'));
    await server.replyTo(1);
    server.send(callOf(2, 'fx_wait'));
    server.send(callOf(3, 'fx_work'));
    server.child.stdin.end();
    expect(await server.exited).toEqual([0, null]);
    expect((await server.replyTo(3)).result.content[0].text).toBe('done');
    expect(fx.living()).toEqual([]);
  });

  test('before the first byte, nothing has been started', async () => {
    const fx = fixture();
    const server = spawnServer(homeWith(fx.entry));
    server.child.stdin.end();
    expect([await server.exited, fx.pids()]).toEqual([[0, null], []]);
  });

  test('a server that is still starting is ended', async () => {
    const fx = fixture('--delay', '600000', '--stubborn');
    const home = homeWith(fx.entry);
    const server = spawnServer(home);
    server.send({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
    await server.replyTo(1);
    await eventually(() => expect(fx.pids()).toHaveLength(2));
    server.child.stdin.end();
    await server.exited;
    await eventually(() => expect(fx.living()).toEqual([]));
    expect(listServerCopies(home)).toEqual([]);
  });

  test.runIf(isPosix).each(['end of input', 'SIGTERM'])(
    'at %s the whole tree ends, behind a wrapper and ignoring SIGTERM',
    async (how) => {
      const fx = fixture('--stubborn');
      const wrapper = join(scratchDirectory(), 'run it.sh');
      writeFileSync(wrapper, `#!/bin/sh\n"${process.execPath}" "$@"\necho over\n`, { mode: 0o755 });
      const server = spawnServer(homeWith({ command: wrapper, args: fx.entry.args }));
      server.send(callOf(1, 'fx_work'));
      await server.replyTo(1);
      expect(fx.living()).toHaveLength(2);
      if (how === 'SIGTERM') server.child.kill(how);
      else server.child.stdin.end();
      await server.exited;
      await eventually(() => expect(fx.living()).toEqual([]));
    },
  );
});
