import { join } from 'node:path';

/** The script of one of the official packages that .ci/run installs. */
export function official(name) {
  const prefix = process.env.MCP_SERVERS_PREFIX;
  if (!prefix) throw new Error('Set MCP_SERVERS_PREFIX to where they are: see CONTRIBUTING.md.');
  return join(prefix, 'node_modules/@modelcontextprotocol', name, 'dist/index.js');
}
