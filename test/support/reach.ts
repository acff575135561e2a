import { Client } from '@modelcontextprotocol/client';
import { onTestFinished, vi } from 'vitest';
import { usable } from '../../src/engine/parts.ts';
import { openConfigFile } from '../../src/store/config-file.ts';
import { openLimiter } from '../../src/store/limits.ts';
import { secretReader } from '../../src/store/secrets/values.ts';
import { failureIn } from '../../src/upstream/remote/failures.ts';
import { remoteTransport } from '../../src/upstream/remote/transport.ts';
import { connect } from './client.ts';

/** The SDK's client on our transport to the server `far`, in this process. No name is looked up. */
export async function reach(home, env = {}) {
  const configFile = openConfigFile(home);
  const settings = async () => usable(home, await configFile.read());
  const transport = remoteTransport('far', (await settings()).config.servers.far, {
    home,
    env,
    settings,
    limiter: openLimiter(home),
    readSecret: secretReader(home, env),
    resolve: () => Promise.reject(new Error('no DNS here')),
    results: undefined,
  });
  const client = new Client({ name: 't', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const seen = { errors: [], closed: false };
  client.onerror = (error) => seen.errors.push(error.message);
  client.onclose = () => (seen.closed = true);
  onTestFinished(() => transport.close());
  await client.connect(transport).catch((error) => Promise.reject(failureIn(error) ?? error));

  async function call(name, text?, options?) {
    const result: any = await client.callTool({ name, arguments: { text } }, options);
    return result.content[0].text;
  }
  return { client, seen, call };
}

/** The built server, once it lists the tools of `far`. */
export async function gateway(home, options?) {
  const server = await connect(home, options);
  const isListed = async () =>
    (await server.client.listTools()).tools.some(({ name }) => name === 'far_echo');
  await vi.waitUntil(isListed, { timeout: 20_000, interval: 250 });
  const echo = async (text) => (await server.callTool('far_echo', { text })).content[0].text;
  return { ...server, echo };
}
