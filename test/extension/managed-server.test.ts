import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Log } from '../../src/extension/log.ts';
import { connect } from '../../src/extension/server/connection.ts';
import type { Launch } from '../../src/extension/server/launch.ts';
import { manageServer } from '../../src/extension/server/managed-server.ts';
import { type Backoff, supervise } from '../../src/extension/server/supervisor.ts';
import { isAlive } from '../../src/store/home.ts';
import { scratchHome } from '../support/home.ts';

const FIXTURE = join(import.meta.dirname, 'fixtures', 'server.mjs');
const PATIENT = { timeout: 15_000 };
const never = new AbortController().signal;

function fixture(behaviour = 'plain') {
  const journal = join(scratchHome().root, 'journal');
  const args = ['--max-old-space-size=64', FIXTURE, journal, behaviour];
  const launch: Launch = { command: process.execPath, args, env: {} };
  const logged: string[] = [];
  const to = (level: string) => (message: string) => void logged.push(`${level} ${message}`);
  const log: Log = { debug: to('debug'), info: to('info'), warn: to('warn'), error: to('error') };

  /** The process that noted each event of this kind, in order. */
  const pids = (event = 'start') =>
    (existsSync(journal) ? readFileSync(journal, 'utf8') : '')
      .split('\n')
      .filter((line) => line.startsWith(`${event} `))
      .map((line) => Number(line.split(' ')[1]));
  return { launch, log, logged, pids };
}

function supervised(behaviour?: string, backoff: Partial<Backoff> = {}) {
  const parts = fixture(behaviour);
  const { launch, log } = parts;
  const supervisor = supervise(
    (signal) => connect(launch, { log, signal, onToolsChanged() {} }),
    log,
    {
      pausesMs: [10, 20],
      stableMs: 60_000,
      ...backoff,
    },
  );
  onTestFinished(async () => {
    await supervisor.stop();
  });

  async function kill() {
    const before = supervisor.state.value;
    process.kill(parts.pids().at(-1) as number, 'SIGKILL');
    await vi.waitUntil(() => supervisor.state.value !== before, PATIENT);
  }
  const reaches = (kind: string) =>
    vi.waitUntil(() => supervisor.state.value.kind === kind, PATIENT);
  return { ...parts, supervisor, kill, reaches };
}

function managed(behaviour?: string) {
  const parts = fixture(behaviour);
  const server = manageServer(async () => parts.launch, parts.log);
  onTestFinished(async () => {
    await server.stop();
  });
  return { ...parts, server };
}

describe('the supervisor', () => {
  test('starts one process for two starts at once, and ends it on stop', async () => {
    const { supervisor, pids } = supervised();
    const states = await Promise.all([supervisor.start(), supervisor.start()]);
    expect(states.map(({ kind }) => kind)).toEqual(['running', 'running']);
    expect(pids().map(isAlive)).toEqual([true]);

    expect(await supervisor.stop()).toEqual({ kind: 'stopped' });
    expect(pids().map(isAlive)).toEqual([false]);
  });

  test('runs one restart, and one more for all that were asked for meanwhile', async () => {
    const { supervisor, pids } = supervised();
    await supervisor.start();
    const first = supervisor.restart();
    await sleep(0);
    await Promise.all([first, supervisor.restart(), supervisor.restart(), supervisor.restart()]);
    expect(pids().map(isAlive)).toEqual([false, false, true]);
  });

  test('lets the last word win among stops and restarts', async () => {
    const { supervisor, pids } = supervised();
    await Promise.all([supervisor.restart(), supervisor.stop(), supervisor.restart()]);
    expect(pids().map(isAlive)).toEqual([true]);
    await Promise.all([supervisor.restart(), supervisor.stop()]);
    expect(pids().map(isAlive)).toEqual([false]);
  });

  test('brings back a killed server, and says why it went', async () => {
    const { supervisor, kill, reaches, pids, logged } = supervised();
    await supervisor.start();
    await kill();
    await reaches('running');
    expect(pids().map(isAlive)).toEqual([false, true]);
    const how = process.platform === 'win32' ? 'exited with code 1' : 'was ended by SIGKILL';
    expect(logged).toContain(`warn The server ${how}. Starting it again in 10 ms.`);
  });

  test('pauses longer after each failure, gives up, and starts afresh when asked', async () => {
    const { supervisor, reaches, pids, logged } = supervised('crash');
    await supervisor.start();
    await reaches('failed');
    expect(logged).toEqual([
      'warn The server exited with code 3. Starting it again in 10 ms.',
      'warn The server exited with code 3. Starting it again in 20 ms.',
      'error The server exited with code 3, and stays down after 3 failures in a row.',
    ]);
    await supervisor.start();
    await reaches('failed');
    expect(pids()).toHaveLength(6);
  });

  test.each([
    { stableMs: 0, ends: 'running' },
    { stableMs: 60_000, ends: 'failed' },
  ])('is $ends after two kills, if $stableMs ms counts as stable', async ({ stableMs, ends }) => {
    const { supervisor, kill, reaches } = supervised('plain', { pausesMs: [10], stableMs });
    await supervisor.start();
    await kill();
    await reaches('running');
    await kill();
    await expect.poll(() => supervisor.state.value.kind, PATIENT).toBe(ends);
  });

  test('does not start again after a stop during the pause', async () => {
    const { supervisor, pids } = supervised('crash', { pausesMs: [100] });
    expect((await supervisor.start()).kind).toBe('recovering');
    await supervisor.stop();
    await sleep(400);
    expect(pids()).toHaveLength(1);
  });

  test('stops a server that never answers', async () => {
    const { supervisor, pids } = supervised('mute');
    const starting = supervisor.start();
    await vi.waitUntil(() => pids().length, PATIENT);
    await supervisor.stop();
    expect(await starting).toEqual({ kind: 'stopped' });
    expect(pids().map(isAlive)).toEqual([false]);
  });

  test('kills a server that ignores the end of its input and SIGTERM', async () => {
    const { supervisor, pids } = supervised('stubborn');
    await supervisor.start();
    await supervisor.stop();
    expect(pids().map(isAlive)).toEqual([false]);
  });

  test('reports a runtime that is not there', async () => {
    const { supervisor, launch } = supervised('plain', { pausesMs: [] });
    launch.command = join(FIXTURE, '..', 'missing');
    expect(await supervisor.start()).toEqual({
      kind: 'failed',
      reason: expect.stringMatching(/could not be run .*ENOENT/),
    });
  });

  test('relays the log at its levels, and lives through stray output', async () => {
    const { supervisor, logged } = supervised('noisy');
    expect((await supervisor.start()).kind).toBe('running');
    await expect.poll(() => logged).toContain('error [server] a record {"port":1}');
    expect(logged).toContain('warn [server] a stack trace');
  });
});

describe('a call', () => {
  test('starts a stopped server, which gets the proxy but no secrets', async () => {
    vi.stubEnv('HTTPS_PROXY', 'http://proxy.test');
    vi.stubEnv('SOME_TOKEN', 'secret');
    onTestFinished(() => void vi.unstubAllEnvs());
    const outcome = await managed().server.call('environment', {}, never);
    expect(outcome).toHaveProperty('value.HTTPS_PROXY', 'http://proxy.test');
    expect(outcome).not.toHaveProperty('value.SOME_TOKEN');
  });

  test('is not sent again when the server dies under it', async () => {
    const { server, pids } = managed();
    await expect(server.call('die', {}, never)).rejects.toThrow('outcome is unknown');
    await vi.waitUntil(() => pids()[1] && server.status.value?.pid === pids()[1], PATIENT);
    expect(pids('call')).toHaveLength(1);
  });

  test('says that it was not sent when the server cannot start', async () => {
    await expect(managed('crash').server.call('any', {}, never)).rejects.toThrow(
      'The server exited with code 3. The call was not sent.',
    );
  });

  test('is cancelled at the server', async () => {
    const { server, pids } = managed();
    const cancel = new AbortController();
    const call = server.call('hang', {}, cancel.signal);
    await vi.waitUntil(() => pids('call').length, PATIENT);
    cancel.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(() => pids('cancelled')).toHaveLength(1);
  });

  test('that outgrows the memory cap names the setting', async () => {
    const { server, logged } = managed();
    await expect(server.call('leak', {}, never)).rejects.toThrow('outcome is unknown');
    expect(logged.join('\n')).toContain('ran out of memory (see toolgate.editor.memoryMegabytes)');
  });
});
