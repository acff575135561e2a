import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { connect } from '../../support/client.ts';
import { startEngine } from '../../support/engine.ts';
import {
  auditOf,
  configure,
  everythingIn,
  scratchDirectory,
  scratchHome,
} from '../../support/home.ts';
import { startOrigin } from '../../support/origin.ts';
import { onWindows } from '../../support/platform.ts';
import { storeInFile, TRACES, VALUE } from '../../support/secrets.ts';

const TEXT = { type: 'string' };
const PRINT_ARGUMENTS = 'console.log(JSON.stringify(process.argv.slice(1)))';

const node = (code, { args = [], ...more }: any = {}) => ({
  program: process.execPath,
  args: ['-e', code, '--', ...args],
  ...more,
});

/** An engine whose one command is `it`. */
function withCommand(it, { config = {}, ...options }: any = {}) {
  const started = startEngine({ commands: { it }, ...config }, options);
  const exec = (values = {}, signal?) =>
    started.call('run_command', { command: 'it', arguments: values }, signal);
  return { ...started, exec };
}

describe('through a client', () => {
  test('is listed once there is a command, and a failing one is a result', async () => {
    const home = scratchHome({});
    const { client, call } = await connect(home);
    const listed = async () =>
      (await client.listTools()).tools.find(({ name }) => name === 'run_command');
    expect(await listed()).toBeUndefined();
    await expect(call('run_command', { command: 'ls' })).rejects.toThrow(/CONFIG: There are no/);

    const check = node(`${PRINT_ARGUMENTS}; console.error("bad"); process.exit(3)`, {
      description: 'Checks.',
      args: ['{{count}}', '--author={{who}}'],
      input: { count: { type: 'integer', default: 10 }, who: { ...TEXT, optional: true } },
    });
    configure(home, { commands: { check } });
    const tool = await vi.waitUntil(listed, 10_000);
    expect(tool.description).toContain('- check: Checks.\n  count (optional): {"type":"integer"');
    expect(tool.inputSchema.properties.command).toMatchObject({ enum: ['check'] });
    expect(await call('run_command', { command: 'check' })).toEqual({
      exit_code: 3,
      body: '["10"]\n',
      stderr: 'bad\n',
      truncated: false,
    });
    expect((await auditOf(home)).at(-1).summary).toMatch(/ended with status 3, 11 bytes$/);
  });
});

describe('values', () => {
  const echo = node(PRINT_ARGUMENTS, {
    args: ['{{text}}', '{{count}}'],
    input: { text: TEXT, count: { type: 'integer', maximum: 9, optional: true } },
  });

  test('reach the program as they are', async () => {
    const text = '$(echo a) `b` ; c | "d" \'e\' * ~ %PATH%\n日本語';
    const { body } = await withCommand(echo).exec({ text, count: '7' });
    expect(JSON.parse(body)).toEqual([text, '7']);
  });

  test.each([
    [{}, 'arguments.text is required: a string.'],
    [{ text: 'a', count: 10 }, 'arguments.count must be an integer up to 9; got 10.'],
    [{ text: 'a', cuont: 1 }, 'arguments.cuont is not known. Did you mean "count"?'],
    [{ text: '--version' }, 'text must not start with "-"'],
  ])('%j are refused', async (values, why) => {
    await expect(withCommand(echo).exec(values)).rejects.toThrow(`INVALID_ARGUMENTS: ${why}`);
  });

  test('too long for a command line are refused, and fit in stdin', async () => {
    const text = 'x'.repeat(3_000_000);
    await expect(withCommand(echo).exec({ text })).rejects.toThrow(/^INVALID_ARGUMENTS.*longer/);
    const more = { stdin: '{{text}}', input: { text: TEXT } };
    const count = node('console.log(fs.readFileSync(0).length)', more);
    expect((await withCommand(count).exec({ text })).body).toBe('3000000\n');
    expect((await withCommand(node('0', more)).exec({ text })).exit_code).toBe(0);
  });

  test.each(['ti', 'constructor', '__proto__'])('%s is no command', async (command) => {
    await expect(withCommand(echo).call('run_command', { command })).rejects.toThrow(
      /^INVALID_ARGUMENTS: There is no command.*it/,
    );
  });
});

test('the listing has the definitions that an input refers to', async () => {
  const $defs = { colour: { enum: ['red', 'green'] } };
  const input = { type: 'object', properties: { c: { $ref: '#/$defs/colour' } }, $defs };
  const home = scratchHome({ commands: { it: node('0', { args: ['{{c}}'], input }) } });
  const { tools } = await (await connect(home)).client.listTools();
  expect(tools.find(({ name }) => name === 'run_command').description).toContain('["red","green"]');
});

test('input may be a whole JSON Schema', async () => {
  const properties = { count: { type: 'integer' }, who: TEXT };
  const input = { type: 'object', properties, required: ['count'] };
  const { exec } = withCommand({
    program: process.execPath,
    args: ['-p', '{{count}}', '{{who}}'],
    input,
  });
  expect((await exec({ count: '3' })).body).toBe('3\n');
  await expect(exec({ who: 'Ada' })).rejects.toThrow('arguments.count is required');
  await expect(exec({ count: 3, woh: 'Ada' })).rejects.toThrow('arguments.woh is not known');
});

test.each([
  [{ args: ['{{a}}'], input: { a: { type: 'text' } } }, /input is not valid JSON Schema/],
  [{ cwd: 'no/such/folder' }, /working directory.*is not a folder/],
  [{ secrets: { TOKEN: 'absent' } }, /no secret "absent"/],
])('a command with %j says what is wrong with it', async (more, why) => {
  const failure = await withCommand(node('0', more)).exec().catch(String);
  expect(failure).toMatch(/^Error: CONFIG/);
  expect(failure).toMatch(why);
});

// These need shebangs and signals. store/process.test.ts starts a shim on every system.
describe.skipIf(onWindows)('the program', () => {
  function workspace() {
    const root = scratchDirectory();
    mkdirSync(join(root, 'sub'));
    writeFileSync(join(root, 'planted'), '#!/bin/sh\npwd -P\n', { mode: 0o755 });
    return root;
  }

  test('is not found in the working directory, and the PATH is shown', async () => {
    const options = { roots: [workspace()], env: { PATH: '.::/opt/none:/opt/other' } };
    await expect(withCommand({ program: 'planted' }, options).exec()).rejects.toThrow(
      /^CONFIG: "planted" .*not in the PATH, which is \/opt\/none:\/opt\/other\./,
    );
  });

  test('is found by a path or in the PATH, and runs in the first root or in cwd', async () => {
    const root = workspace();
    const bodyOf = async (it) => (await withCommand(it, { roots: [root] }).exec()).body;
    expect(await bodyOf({ program: './planted' })).toBe(`${root}\n`);
    expect(await bodyOf({ program: 'planted', env: { PATH: root }, cwd: 'sub' })).toBe(
      `${root}/sub\n`,
    );
  });

  test('gets a minimal environment', async () => {
    const env = { PATH: '/bin', HOME: '/h', ELECTRON_RUN_AS_NODE: '1', AWS_KEY: 'k', AGENT: 's' };
    const it = { program: '/usr/bin/env', env: { CI: '1' }, inheritEnv: ['AGENT', 'UNSET'] };
    const { body } = await withCommand(it, { env }).exec();
    expect(body.trim().split('\n').sort().join(' ')).toBe(
      'AGENT=s CI=1 HOME=/h NO_COLOR=1 PATH=/bin TERM=dumb',
    );
  });

  test('that a signal ends is a result', async () => {
    const output = await withCommand(node('process.kill(process.pid, "SIGKILL")')).exec();
    expect(output).toMatchObject({ signal: 'SIGKILL', exit_code: undefined });
  });
});

describe('output', () => {
  test('holds no secret, in any spelling or split across writes', async () => {
    const code = `const t = process.env.TOKEN;
      console.error(t, btoa(t), encodeURIComponent(t), JSON.stringify(t));
      process.stdout.write(t.length + " " + t.slice(0, 9));
      setTimeout(() => console.log(t.slice(9) + " " + "x".repeat(50000) + t), 50)`;
    const config = { secrets: { api: {} } };
    const { exec, call, home } = withCommand(node(code, { secrets: { TOKEN: 'api' } }), { config });
    await storeInFile(home, 'api', VALUE);
    const output = await exec();
    const rest = await call('read_result', { handle: output.handle, offset: 45_000 });
    expect(output.body).toMatch(new RegExp(`^${VALUE.length} \\S+ x`));
    const audit = await auditOf(home);
    expect(JSON.stringify([output, rest, audit])).not.toMatch(TRACES);
    expect(audit[0].secret).toBe('api');
  });

  test('that is long shows both ends within one reply, and is kept whole', async () => {
    const code = `const lines = (word) => Array.from({ length: 4e5 }, (_, n) => word + " é " + n);
      console.log(lines("out").join("\\n")); console.error(lines("err").join("\\n"))`;
    const { exec, call, home } = withCommand(node(code));
    const output = await exec();
    expect(Buffer.byteLength(JSON.stringify(output))).toBeLessThanOrEqual(20_000);
    expect(output.body).toMatch(/^out é 0\n/);
    expect(output.tail).toMatch(/^out é \d+\n[^]*out é 399999\n$/);
    expect(output.stderr).toMatch(/^err é 0\n[^]*\[…]\nerr é [^]*err é 399999\n$/);
    const end = await call('read_result', {
      handle: output.stderr_handle,
      offset: output.size - 7,
    });
    expect(end.body).toBe('399999\n');
    expect(everythingIn(home)).not.toContain('399999');
  });

  test('with no end stops the program at the limit', async () => {
    const code = 'const more = () => process.stdout.write("y\\n".repeat(9999), more); more()';
    const config = { results: { maxMegabytes: 1 } };
    expect(await withCommand(node(code), { config }).exec()).toMatchObject({
      size: 2 ** 20,
      truncated: true,
      cut: expect.stringContaining('results.maxMegabytes'),
    });
  });

  test('that is binary is described', async () => {
    const { body } = await withCommand(node('process.stdout.write(Buffer.alloc(999))')).exec();
    expect(body).toMatch(/999 bytes: binary/);
  });
});

test('a cancel ends what the program has started, on every system', async () => {
  const origin = await startOrigin(() => {});
  const hold = JSON.stringify(`http.get("${origin.url}")`);
  const code = `child_process.spawn(process.execPath, ["-e", ${hold}], { detached: true })`;
  const cancel = new AbortController();
  const outcome = withCommand(node(code)).exec({}, cancel.signal).catch(String);
  await vi.waitUntil(() => origin.openConnections() === 1, 15_000);
  cancel.abort();
  expect(await outcome).toMatch(/CANCELLED/);
  await vi.waitUntil(() => origin.openConnections() === 0, 15_000);
});

// Windows has no signal that a program could ignore, and no group that outlives its leader.
describe.skipIf(onWindows)('the whole tree ends', () => {
  /** A wrapper script, a child and a grandchild in a group of its own. Both ignore SIGTERM. */
  async function stubbornTree(more = {}) {
    const origin = await startOrigin(() => {});
    const hold = `process.on("SIGTERM", () => {}); http.get("${origin.url}");`;
    const child = `${hold} console.log("so far");
      child_process.spawn(process.execPath, ["-e", ${JSON.stringify(hold)}], { detached: true })`;
    const args = ['-c', '"$0" -e "$1"; echo unreached', process.execPath, child];
    const count = (open) => vi.waitUntil(() => origin.openConnections() === open, 15_000);
    return { it: { program: '/bin/sh', args, ...more }, up: () => count(2), gone: () => count(0) };
  }

  test("at the command's deadline, with the output so far", async () => {
    const { it, up, gone } = await stubbornTree({ timeout: 4 });
    const [output] = await Promise.all([withCommand(it).exec(), up()]);
    expect(output).toMatchObject({ timed_out: true, body: 'so far\n', truncated: true });
    expect(output.exit_code).toBeUndefined();
    await gone();
  });

  test('on cancel', async () => {
    const { it, up, gone } = await stubbornTree();
    const cancel = new AbortController();
    const outcome = withCommand(it).exec({}, cancel.signal).catch(String);
    await up();
    cancel.abort();
    expect(await outcome).toMatch(/CANCELLED/);
    await gone();
  });

  test.each([
    ['its input closes', ({ client }) => client.close()],
    ['it is told to stop', ({ pid }) => process.kill(pid, 'SIGTERM')],
  ])('with the server, when %s', async (_when, stop) => {
    const { it, up, gone } = await stubbornTree();
    const server = await connect(scratchHome({ commands: { it } }));
    const outcome = server.call('run_command', { command: 'it' }).catch(() => 'no result');
    await up();
    await stop(server);
    await gone();
    expect(await outcome).toBe('no result');
  });

  test('with the program, though a child of it holds the pipes', async () => {
    const origin = await startOrigin(() => {});
    const child = `http.get("${origin.url}").on("finish", () => process.send("up"))`;
    const code = `child_process
      .spawn(process.execPath, ["-e", ${JSON.stringify(child)}], { stdio: [0, 1, 2, "ipc"] })
      .on("message", () => { console.log("done"); process.exit() })`;
    expect(await withCommand(node(code)).exec()).toMatchObject({ exit_code: 0, body: 'done\n' });
    expect(origin.connections()).toBe(1);
    await vi.waitUntil(() => origin.openConnections() === 0, 10_000);
  });

  test.runIf(process.platform === 'linux')('with a script that left a job behind', async () => {
    const origin = await startOrigin(() => {});
    const job = `http.get("${origin.url}").on("finish", () => fs.writeFileSync("up", ""))`;
    const script = 'set -m; "$0" -e "$1" >/dev/null 2>&1 & until [ -e up ]; do sleep 0.05; done';
    const it = { program: 'bash', args: ['-c', script, process.execPath, job] };
    expect((await withCommand(it, { roots: [scratchDirectory()] }).exec()).exit_code).toBe(0);
    await vi.waitUntil(() => origin.connections() === 1 && origin.openConnections() === 0, 10_000);
  });

  test('after a chance to clean up', async () => {
    const origin = await startOrigin(() => {});
    const code = `process.on("SIGTERM", () => { fs.writeFileSync("cleaned", ""); process.exit() });
      http.get("${origin.url}")`;
    const root = scratchDirectory();
    const cancel = new AbortController();
    const outcome = withCommand(node(code), { roots: [root] }).exec({}, cancel.signal);
    await vi.waitUntil(() => origin.openConnections() === 1, 10_000);
    cancel.abort();
    await expect(outcome).rejects.toThrow(/CANCELLED/);
    expect(readdirSync(root)).toEqual(['cleaned']);
  });
});
