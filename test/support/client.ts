import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished, vi } from 'vitest';

export const SERVER = resolve(import.meta.dirname, '../../dist/toolgate.js');

export const CLIENT_ERAS = {
  old: {},
  new: { versionNegotiation: { mode: { pin: '2026-07-28' } } },
};

export const scratchEnv = (home, more = {}) => ({
  HOME: home.root,
  USERPROFILE: home.root,
  ...more,
});

/** Calls a tool for its structured result. A failed call rejects with its text. */
export const callerOf =
  (client) =>
  async (tool, input = {}, more?): Promise<any> => {
    const result = await client.callTool({ name: tool, arguments: input }, more);
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  };

/** The built server under the SDK's client. */
export async function connect(home, { name = 'test', env = {}, args = [], options = {} } = {}) {
  const client = new Client({ name, version: '1.0.0' }, options);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [SERVER, '--home', home.root, ...args],
    env: scratchEnv(home, env),
    stderr: 'pipe',
  });
  let log = '';
  transport.stderr.on('data', (chunk) => (log += chunk));
  onTestFinished(() => client.close());
  await client.connect(transport);
  // The client checks results against the output schemas that it has seen.
  await client.listTools();

  const callTool = (tool, input, more?) => client.callTool({ name: tool, arguments: input }, more);
  return {
    client,
    pid: transport.pid,
    log: () => log,
    callTool,
    call: callerOf(client),
  };
}

/** The built server with nothing between the test and its streams. */
export function spawnServer(home) {
  const child = spawn(process.execPath, [SERVER, '--home', home.root], { env: scratchEnv(home) });
  const replies = [];
  const logs = [];
  createInterface(child.stdout).on('line', (line) => replies.push(JSON.parse(line)));
  createInterface(child.stderr).on('line', (line) => logs.push(JSON.parse(line)));
  child.stdin.on('error', () => {});
  const exited = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  return {
    child,
    replies,
    logs,
    exited,
    send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
    replyTo: (id): Promise<any> =>
      vi.waitUntil(() => replies.find((reply) => reply.id === id), {
        timeout: 10_000,
        interval: 5,
      }),
  };
}

export function runCli(home, ...args): Promise<{ code: number; stdout: string; stderr: string }> {
  return new Promise((done) => {
    const options = { env: scratchEnv(home), maxBuffer: 2 ** 26 };
    execFile(
      process.execPath,
      [SERVER, ...args, '--home', home.root],
      options,
      (error, stdout, stderr) => done({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  });
}
