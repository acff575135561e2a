import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

/** The real AI clients, with `home` as their HOME, and with no Node on their PATH. */
export function aiClients(home: string) {
  const { AI_CLIENTS_PREFIX: prefix, CODE_SERVER_PREFIX: editor = '' } = process.env;
  if (!prefix) throw new Error('Set AI_CLIENTS_PREFIX to where they are: see CONTRIBUTING.md.');
  if (Object.values(networkInterfaces()).some((some) => some?.some(({ internal }) => !internal)))
    throw new Error('AI clients run only with loopback as their network: see CONTRIBUTING.md.');

  const bin = (name: string) => join(prefix, 'node_modules', '.bin', name);
  // The Inspector needs Node 22, which the editor has.
  const node = join(editor, 'bin', 'node');
  const options = (env = {}) => ({
    cwd: home,
    env: { HOME: home, PATH: join(home, 'no-programs'), ...env },
  });

  async function run(program: string, args: string[], env = {}): Promise<string> {
    const running = promisify(execFile)(program, args, { ...options(env), timeout: 90_000 });
    running.child.stdin?.end();
    const { stdout, stderr } = await running;
    return stdout + stderr;
  }

  return {
    claude: (...args: string[]) =>
      run(bin('claude'), args, { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
    gemini: (...args: string[]) =>
      run(node, [bin('gemini'), ...args], { GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    inspector: (...args: string[]) => run(node, [bin('mcp-inspector'), '--cli', ...args]),

    /** Starts a thread, which needs no model until it is given a prompt. */
    async codex() {
      const child = spawn(node, [bin('codex'), 'app-server'], {
        ...options(),
        stdio: ['pipe', 'pipe', 'ignore'],
      });
      const exited = once(child, 'exit');
      const close = async () => void (child.stdin.end(), await exited);
      onTestFinished(close);
      const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      let id = 0;

      async function request(method: string, params: object) {
        child.stdin.write(`${JSON.stringify({ id: ++id, method, params })}\n`);
        for (;;) {
          const { value, done } = await lines.next();
          if (done) throw new Error(`Codex exited during ${method}`);
          const message = JSON.parse(value);
          if (message.method || message.id !== id) continue;
          if (message.error) throw new Error(message.error.message);
          return message.result;
        }
      }

      await request('initialize', { clientInfo: { name: 'test', version: '1.0.0' } });
      const { thread } = await request('thread/start', {});
      return {
        close,
        call: (tool: string, input: object) =>
          request('mcpServer/tool/call', {
            threadId: thread.id,
            server: 'toolgate',
            tool,
            arguments: input,
          }),
      };
    },
  };
}
