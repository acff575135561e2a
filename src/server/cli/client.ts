import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { PRODUCT } from '../../contract/product.ts';
import type { Home } from '../../store/home.ts';

/** How to start the server that a command talks to. */
export interface Launch {
  script: string;
  home: Home;
  roots: string[];
  profile?: string;
}

/** Starts the server and talks MCP to it, exactly as an agent's client does. */
export async function withClient<T>(
  launch: Launch,
  use: (client: Client) => Promise<T>,
): Promise<T> {
  const client = new Client({ name: 'toolgate-cli', version: PRODUCT.version });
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
