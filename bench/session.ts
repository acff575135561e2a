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

/** Passes on each JSON-RPC message that a server sends. */
export type Receive = (json: string) => void;

/**
 * The least that an MCP client can be, so that what is timed is the server. `open` connects, and
 * gives the function that sends a message.
 */
export async function openClient(
  open: (receive: Receive, fail: (error: unknown) => void) => (json: string) => unknown,
) {
  const waiting = new Map<number, (message: { result?: unknown; error?: unknown }) => void>();
  let lastId = 0;

  function receive(json: string): void {
    const message = JSON.parse(json);
    if (message.method) return;
    waiting.get(message.id)?.(message);
    waiting.delete(message.id);
  }
  const write = open(receive, (error) =>
    waiting.forEach((settle) => settle({ error: String(error) })),
  );
  const send = (message: object) => write(JSON.stringify({ jsonrpc: '2.0', ...message }));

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
  await send({ method: 'notifications/initialized' });
  const list = await request('tools/list', {});

  return {
    listBytes: JSON.stringify(list).length,
    /** Rejects unless the reply holds `expected`, so that a quick failure is never timed. */
    async call(this: void, call: ToolCall, expected: string): Promise<Reply> {
      const reply = await request<Reply>('tools/call', call);
      const text = reply.content.map((block) => block.text).join('');
      if (reply.isError || !text.includes(expected))
        throw new Error(`${call.name}: ${text.slice(0, 300)}`);
      return reply;
    },
  };
}

export function startProcess({ args, env }: Launch) {
  const child = spawn(process.execPath, args, { env, cwd: env.HOME });
  const closed = once(child, 'close');
  child.stderr.resume();
  async function close(): Promise<void> {
    child.kill();
    await closed;
  }
  return { child, closed, close };
}

/** A figure of /proc/PID/status, so Linux only. */
export function megabytesOf(pid: number | undefined, field: 'VmHWM' | 'VmRSS'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
}

/** A client with a server process of its own, over stdio. */
export async function openSession(launch: Launch) {
  const started = performance.now();
  const { child, closed, close } = startProcess(launch);
  const client = await openClient((receive, fail) => {
    const lines = splitLines(Infinity, {
      line(text) {
        if (text.startsWith('{')) receive(text);
      },
      overflow() {},
    });
    child.stdout.on('data', (chunk: Buffer) => lines.write(chunk));
    void closed.then(() => fail('the server exited'));
    return (json) => child.stdin.write(`${json}\n`);
  });
  return {
    ...client,
    startMs: performance.now() - started,
    pid: child.pid,
    peakMegabytes: () => megabytesOf(child.pid, 'VmHWM'),
    close,
  };
}
