import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { deleteSecret } from '../../src/store/secrets/manage.ts';
import { runProgram } from '../../src/store/secrets/program.ts';
import { recordPath } from '../../src/store/secrets/records.ts';
import { newKey, seal, unseal } from '../../src/store/secrets/sealed.ts';
import { secretReader } from '../../src/store/secrets/values.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { scratchDirectory, scratchHome } from '../support/home.ts';
import { startOrigin } from '../support/origin.ts';
import { modeOf, onWindows } from '../support/platform.ts';
import { storeInFile } from '../support/secrets.ts';

function reader(source, env = {}) {
  const home = scratchHome();
  const readSecret = secretReader(home, env);
  const read = (signal = new AbortController().signal) =>
    readSecret({ name: 'api', source }, signal);
  return { home, read };
}

const helper = (code, ...args) => ({
  kind: 'command',
  program: process.execPath,
  args: ['-e', code, ...args],
});

/** A helper that prints how often it has run. */
function countingHelper() {
  const file = join(scratchDirectory(), 'runs');
  const code =
    'fs.appendFileSync(process.argv[1], "."); console.log("run-" + fs.statSync(process.argv[1]).size)';
  return { source: helper(code, file), hasRun: () => existsSync(file) };
}

describe('a stored value', () => {
  test('is followed as it is set, changed and deleted', async () => {
    const { home, read } = reader({ kind: 'stored' });
    await expect(read()).rejects.toMatchObject({
      code: 'CONFIG',
      message: expect.stringContaining(`toolgate secret set api --home "${home.root}"`),
    });
    await storeInFile(home, 'api', 'one');
    expect(await read()).toBe('one');
    await storeInFile(home, 'api', 'two');
    expect(await read()).toBe('two');
    await deleteSecret({ home, name: 'api', env: {} });
    await expect(read()).rejects.toThrow('has no value');
  });

  test('belongs to one spelling of its name, whether or not the disk tells cases apart', async () => {
    const { home, read } = reader({ kind: 'stored' });
    await storeInFile(home, 'API', 'one');
    await expect(read()).rejects.toThrow('has no value');
    await expect(storeInFile(home, 'api', 'two')).rejects.toThrow('only in case from "API"');
    await expect(deleteSecret({ home, name: 'api', env: {} })).rejects.toThrow('No value');
  });

  test('that is sealed opens only whole, and with its own key', () => {
    const key = newKey();
    const sealed = seal('é 😀', key);
    expect(unseal(sealed, key)).toBe('é 😀');
    for (const damaged of [sealed.slice(4), '']) expect(unseal(damaged, key)).toBeUndefined();
    expect(unseal(sealed, newKey())).toBeUndefined();
  });

  test.skipIf(onWindows)('is owner-only, and is refused once it is not', async () => {
    const { home, read } = reader({ kind: 'stored' });
    await storeInFile(home, 'api', 'one');
    const path = recordPath(home, 'api');
    expect([home.secrets, path].map(modeOf)).toEqual([0o700, 0o600]);
    chmodSync(path, 0o644);
    await expect(read()).rejects.toThrow('open to other users');
    await storeInFile(home, 'api', 'two');
    expect(await read()).toBe('two');
  });

  test.each([
    ['hunter2', /\.json is damaged\. Set the secret again\.$/],
    ['{"v": 3}', /newer than this server reads/],
  ])('in a file that holds %s is refused, and can be set again', async (text, problem) => {
    const { home, read } = reader({ kind: 'stored' });
    await storeInFile(home, 'api', 'one');
    writeFileSync(recordPath(home, 'api'), text);
    await expect(read()).rejects.toThrow(problem);
    await storeInFile(home, 'api', 'two');
    expect(await read()).toBe('two');
  });
});

test('a variable that is missing is named', async () => {
  const { read } = reader({ kind: 'env', variable: 'API_TOKEN' });
  await expect(read()).rejects.toThrow(/API_TOKEN is not set.*client's entry/);
});

describe('a helper', () => {
  test('gets its arguments as they are, with no shell', async () => {
    const { read } = reader(helper('console.log(process.argv[1])', '$HOME; `id` *'));
    expect(await read()).toBe('$HOME; `id` *');
  });

  test('runs once for many callers, and again after a while', async () => {
    const { read } = reader(countingHelper().source);
    expect(await Promise.all([read(), read(), read()])).toEqual(['run-1', 'run-1', 'run-1']);
    expect(await read()).toBe('run-1');
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 31_000);
    onTestFinished(() => clock.mockRestore());
    expect(await read()).toBe('run-2');
  });

  test('goes on for the others when one caller leaves', async () => {
    const { read } = reader(countingHelper().source);
    const leaver = new AbortController();
    const [left, stayed] = [read(leaver.signal), read()];
    leaver.abort(new Error('left'));
    await expect(left).rejects.toThrow('left');
    expect(await stayed).toBe('run-1');
  });

  test.each([
    [
      'fails',
      helper('console.log("hunter2"); console.error("hunter2"); process.exit(3)'),
      'ended with status 3',
    ],
    ['prints nothing', helper('console.log()'), 'printed nothing'],
    [
      'prints without end',
      helper('setInterval(() => console.log("hunter2".repeat(9999)))'),
      'more than 64 KB',
    ],
    ['is missing', { kind: 'command', program: 'toolgate-no-such-helper', args: [] }, 'ENOENT'],
  ])('that %s is explained, with none of its output', async (_what, source, why) => {
    const failure = await reader(source).read().catch(String);
    expect(failure).toMatch(new RegExp(`^CONFIG: .*${why}.*secrets\\.api\\.command`));
    expect(failure).not.toContain('hunter2');
  });

  test.skipIf(onWindows)('that hangs is ended, with what it started', async () => {
    const origin = await startOrigin(() => {});
    const grandchild = `http.get("${origin.url}")`;
    const code = `child_process.spawnSync(process.execPath, ["-e", ${JSON.stringify(grandchild)}])`;
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const ran = runProgram({
      program: process.execPath,
      args: ['-e', code],
      env: {},
      seconds: 9999,
      maxBytes: 9,
    });
    await vi.waitUntil(() => origin.openConnections() === 1, 10_000);
    vi.advanceTimersByTime(9999_000);
    expect(await ran).toMatchObject({ timedOut: true });
    await vi.waitUntil(() => origin.openConnections() === 0, 10_000);
  });

  test('is not run for a call that is refused', async () => {
    const origin = await startOrigin();
    const { source, hasRun } = countingHelper();
    const secrets = {
      api: {
        origins: [`${origin.url}/v1`, 'inside.test'],
        command: [source.program, ...source.args],
      },
    };
    const { http } = startEngine(
      { ...allowing(origin), secrets },
      { hosts: { 'inside.test': ['127.0.0.1'] } },
    );
    for (const url of [origin.url, 'https://inside.test/']) {
      await expect(http(url, { secret: 'api' })).rejects.toThrow(/^DENIED/);
    }
    expect(hasRun()).toBe(false);
    await http(`${origin.url}/v1`, { secret: 'api' });
    expect(origin.requests[0].headers.authorization).toBe('Bearer run-1');
  });
});
