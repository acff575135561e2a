import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, vi } from 'vitest';
import { SERVER } from '../support/client.ts';
import { startService } from '../support/service.ts';

const HEAP_CAP = { NODE_OPTIONS: '--max-old-space-size=192' };
const MAX_RESIDENT_MB = 400;

/** The heap's cap does not count buffers or workers. Only Linux tells the peak of all memory. */
export function expectBoundedMemory({ pid }) {
  if (!existsSync('/proc/self/status')) return;
  const [, kilobytes] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  expect(Number(kilobytes) / 1024).toBeLessThan(MAX_RESIDENT_MB);
}

export const cappedService = (home) => startService(home, { env: HEAP_CAP });

/** The built server on stdio, with little memory. What is sent to it may be given as JSON text. */
export function cappedServer(home, { script = SERVER, args = [] } = {}) {
  const env = { HOME: home.root, USERPROFILE: home.root, ...HEAP_CAP };
  const child = spawn(process.execPath, [script, '--home', home.root, ...args], { env });
  const replies = new Map();
  const errors = [];
  createInterface(child.stdout).on('line', (line) => {
    const message = JSON.parse(line);
    if (!message.method) replies.set(message.id, message);
  });
  createInterface(child.stderr).on('line', (line) => {
    if (!/"level":"(info|warn)"/.test(line)) errors.push(line);
  });
  child.stdin.on('error', () => {});
  const exited = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });

  const json = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  const write = (line) => child.stdin.write(`${line}\n`);
  let lastId = 0;

  const replyTo = (id): Promise<any> =>
    vi.waitUntil(
      () => {
        if (child.exitCode !== null || child.signalCode) throw new Error(errors.join('\n'));
        return replies.get(id);
      },
      { timeout: 25_000, interval: 5 },
    );

  function request(method, params: unknown = {}) {
    write(`{"jsonrpc":"2.0","id":${++lastId},"method":"${method}","params":${json(params)}}`);
    return replyTo(lastId);
  }

  /** The structured result, or the text of a failure. */
  async function call(name, input: unknown = {}) {
    const { result, error } = await request(
      'tools/call',
      `{"name":"${name}","arguments":${json(input)}}`,
    );
    return error?.message ?? (result.isError ? result.content[0].text : result.structuredContent);
  }

  /** Another call is served, no error has gone astray, and memory has stayed bounded. */
  async function expectWell() {
    expect(await call('json_parse', { text: '[1]' })).toMatchObject({ body: '[1]' });
    expect(errors).toEqual([]);
    expectBoundedMemory(child);
  }

  return { child, replies, errors, write, replyTo, request, call, expectWell };
}
