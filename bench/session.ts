import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { splitLines } from '../src/contract/line-splitter.ts';

export interface Launch {
  args: string[];
  env: Record<string, string>;
}

export interface ToolCall {
  name: string;
  arguments: Record<string, unknown>;
}

export interface Reply {
  content: { text?: string }[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
}

export type Session = Awaited<ReturnType<typeof openSession>>;

/** The least that an MCP client can be, so that what is timed is the server. */
export async function openSession({ args, env }: Launch) {
  const started = performance.now();
  const child = spawn(process.execPath, args, { env, cwd: env.HOME });
  const closed = once(child, 'close');
  const waiting = new Map<number, (message: { result?: unknown; error?: unknown }) => void>();
  let lastId = 0;

  const lines = splitLines(Infinity, {
    line(text) {
      if (!text.startsWith('{')) return;
      const message = JSON.parse(text);
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    },
    overflow() {},
  });
  child.stdout.on('data', (chunk: Buffer) => lines.write(chunk));
  child.stderr.resume();
  void closed.then(() => waiting.forEach((settle) => settle({ error: 'the server exited' })));

  const send = (message: object) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

  function request<T>(method: string, params: object): Promise<T> {
    return new Promise((resolve, reject) => {
      waiting.set(++lastId, ({ result, error }) =>
        error ? reject(new Error(JSON.stringify(error))) : resolve(result as T),
      );
      send({ id: lastId, method, params });
    });
  }

  const clientInfo = { name: 'bench', version: '1.0.0' };
  await request('initialize', { protocolVersion: '2024-11-05', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  const list = await request('tools/list', {});

  return {
    startMs: performance.now() - started,
    listBytes: JSON.stringify(list).length,
    /** Rejects unless the reply holds `expected`, so that a quick failure is never timed. */
    async call(call: ToolCall, expected: string): Promise<Reply> {
      const reply = await request<Reply>('tools/call', call);
      const text = reply.content.map((block) => block.text).join('');
      if (reply.isError || !text.includes(expected))
        throw new Error(`${call.name}: ${text.slice(0, 300)}`);
      return reply;
    },
    /** Linux only. */
    peakMegabytes: () =>
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024,
    async close() {
      child.kill();
      await closed;
    },
  };
}
