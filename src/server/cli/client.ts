import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { PRODUCT } from '../../contract/product.ts';
import { CLIENT_NAME, type Launch } from './launch.ts';

/** Starts the server and talks MCP to it, exactly as an agent's client does. */
export async function withClient<T>(
  launch: Launch,
  use: (client: Client) => Promise<T>,
): Promise<T> {
  const client = new Client({ name: CLIENT_NAME, version: PRODUCT.version });
  const roots = launch.roots.flatMap((root) => ['--root', root]);
  const profile = launch.profile === undefined ? [] : [`--profile=${launch.profile}`];
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [launch.script, '--home', launch.home.root, ...roots, ...profile],
    env: process.env as Record<string, string>,
    stderr: 'ignore',
  });
  try {
    await client.connect(transport);
    return await use(client);
  } finally {
    await client.close();
  }
}
