import { onTestFinished } from 'vitest';
import { STDIO_CALLER } from '../../src/contract/caller.ts';
import { Failure } from '../../src/contract/failure.ts';
import { createEngine } from '../../src/engine/engine.ts';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { scratchHome } from './home.ts';

/** The real engine in this process. Names resolve only as `hosts` says, so no test queries DNS. */
export function startEngine(
  config = {},
  { home = scratchHome(config), hosts = {}, env = {}, roots = [], tools = BUILT_IN_TOOLS } = {},
) {
  const lookups = [];
  const resolve = async (host) => {
    lookups.push(host);
    if (hosts[host]) return hosts[host];
    throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${host}`), { code: 'ENOTFOUND' });
  };
  const engine = createEngine({ home, roots, tools, env, resolve, log: () => {} });
  onTestFinished(() => engine.close());

  /** The whole result. A failed call rejects with its text. */
  async function run(tool, input, signal = new AbortController().signal): Promise<any> {
    const outcome = await engine.call({
      tool,
      arguments: input,
      client: 'test',
      caller: STDIO_CALLER,
      signal,
    });
    if (outcome instanceof Failure) throw new Error(String(outcome));
    return outcome;
  }
  const call = async (tool, input, signal?) => (await run(tool, input, signal)).output;
  return {
    home,
    engine,
    lookups,
    run,
    call,
    http: (url, more = {}, signal?) => call('http_request', { url, ...more }, signal),
  };
}

/** Settings that allow these loopback servers. */
export function allowing(...servers) {
  return { network: { allow: servers.map(({ host }) => host) } };
}
