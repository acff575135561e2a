import { STDIO_CALLER } from '../../contract/caller.ts';
import { PRODUCT } from '../../contract/product.ts';
import { MAX_LABEL } from '../../engine/call.ts';
import { createEngine } from '../../engine/engine.ts';
import type { Home } from '../../store/home.ts';
import { presenceIn } from '../../store/live.ts';
import { hostsItself } from '../../store/servers/nesting.ts';
import { BUILT_IN_TOOLS } from '../../tools/built-in.ts';
import { processLog } from '../json-log.ts';
import { serveMcp } from '../serving.ts';
import { lineTransport } from './line-transport.ts';

/** How long a client that has stopped writing gets to read our last replies. */
const FLUSH_MS = 5000;

export interface StdioOptions {
  root?: string[];
  profile?: string;
  /** Given by the extension to its own copy, while `editor.listen` is on. */
  'editor-port'?: string;
}

/** Serves one client on this process's own streams, and exits when that client is gone. */
export function serveOverStdio(home: Home, options: StdioOptions): void {
  const { root: roots, profile, 'editor-port': port } = options;
  if (hostsItself(home, process.env)) {
    process.stderr.write(
      'Error: This is Toolgate on the same home, which cannot host itself. Remove the entry.\n',
    );
    process.exitCode = 1;
    return;
  }
  const { log, logError } = processLog();
  const engine = createEngine({ home, roots, tools: BUILT_IN_TOOLS, log, env: process.env });
  const transport = lineTransport(process.stdin, process.stdout);
  const presence = presenceIn(home);
  const announce = (name: string) =>
    presence.announce({ kind: 'server', client: name.slice(0, MAX_LABEL), since: Date.now() });
  const caller = { ...STDIO_CALLER, profile };
  serveMcp(transport, { engine, caller, onClient: announce, onError: logError });
  log('info', 'serving on stdio', { version: PRODUCT.version, pid: process.pid, home: home.root });
  const sharing =
    port === undefined
      ? undefined
      : import('../http/shared-port.ts')
          .then(({ sharePort }) => sharePort({ home, port: Number(port), log, onError: logError }))
          .catch(logError);

  async function exit(): Promise<void> {
    setTimeout(() => process.exit(), FLUSH_MS);
    presence.withdraw();
    await Promise.all([engine.close(), sharing?.then((shared) => shared?.close())]);
    // Explicit, since a DNS query cannot be cancelled and would hold the process.
    setImmediate(() => process.stdout.write('', () => process.exit()));
  }

  // The SDK's handler cancels the calls that are still running.
  const cancelCalls = transport.onclose;
  transport.onclose = () => {
    cancelCalls?.();
    void exit();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => void transport.close());
}
