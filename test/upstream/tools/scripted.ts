import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, runCli } from '../../support/client.ts';
import { scratchDirectory, scratchHome } from '../../support/home.ts';

export const tool = (name, properties = {}, more = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object', properties },
  ...more,
});

/** A real server process that lists these tools. `list` sets what its next start will list. */
export function scripted(tools) {
  const file = join(scratchDirectory(), 'tools.json');
  const list = (tools, instructions?) =>
    writeFileSync(file, JSON.stringify({ tools, instructions }));
  list(tools);
  const lines = () => (existsSync(`${file}.calls`) ? readFileSync(`${file}.calls`, 'utf8') : '');
  return {
    list,
    setting: {
      command: process.execPath,
      args: [join(import.meta.dirname, 'scripted-server.mjs'), file],
    },
    calls: () =>
      lines()
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

/** One more client on a home. */
export async function clientOf(home, options = {}) {
  const connected = await connect(home, options);
  const list = async () =>
    (await connected.client.listTools(undefined, { cacheMode: 'refresh' })).tools;
  const text = async (name, input = {}) => {
    const { content } = await connected.callTool(name, input);
    return (content[0] as { text: string }).text;
  };
  return { ...connected, list, text, names: async () => (await list()).map(({ name }) => name) };
}

/** The built server, hosting these tools under the key `s`, once they have been listed. */
export async function hosting(tools, setting = {}, more = {}, options = {}) {
  const server = scripted(tools);
  const config = { servers: { s: { ...server.setting, ...setting } }, ...more };
  const home = scratchHome(config);
  await runCli(home, 'servers', 'restart', 's');
  return { server, config, home, ...(await clientOf(home, options)) };
}
