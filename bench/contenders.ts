import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { basicSettings } from './cases.ts';
import { OURS, oursWith } from './ours.ts';
import type { Launch, ToolCall } from './session.ts';
import type { Stage } from './stage.ts';

export interface Contender {
  name: string;
  launch: Launch;
  /** How it fetches a path of the origin as it is, and as Markdown. Absent if it cannot. */
  get?: (path: string) => ToolCall;
  markdown?: (path: string) => ToolCall;
  /** How it reads a file of the workspace, or only its last lines. */
  read?: (file: string, tail?: number) => ToolCall;
}

const PEERS = {
  '@mcp-get-community/server-curl': '0.1.0',
  '@tokenizin/mcp-npx-fetch': '1.0.0',
  'dkmaker-mcp-rest-api': '0.4.0',
  '@modelcontextprotocol/server-filesystem': '2026.8.31',
  '@modelcontextprotocol/server-everything': '2026.8.31',
  '@modelcontextprotocol/server-memory': '2026.8.31',
  'mcp-hub': '4.2.1',
};
const PEER_DIRECTORY = join(tmpdir(), 'mcp-toolgate-bench-peers');
export const peerFile = (...path: string[]) => join(PEER_DIRECTORY, 'node_modules', ...path);

/** Outside the source tree, and with no install scripts. */
export function installPeers(): void {
  if (Object.keys(PEERS).every((name) => existsSync(peerFile(name)))) return;
  mkdirSync(PEER_DIRECTORY, { recursive: true });
  writeFileSync(join(PEER_DIRECTORY, 'package.json'), JSON.stringify({ dependencies: PEERS }));
  execFileSync('npm', ['install', '--ignore-scripts'], { cwd: PEER_DIRECTORY, stdio: 'inherit' });
}

export function contenders(stage: Stage): Contender[] {
  const { origin, workspace } = stage;
  const launch = oursWith(stage, basicSettings(stage)).launch();
  const { env } = launch;
  const byUrl = (name: string) => (path: string) => ({ name, arguments: { url: origin + path } });
  const byPath = (name: string) => (file: string, tail?: number) => ({
    name,
    arguments: { path: join(workspace, file), tail },
  });

  return [
    {
      name: OURS,
      launch,
      get: byUrl('http_request'),
      markdown: byUrl('http_request'),
      read: byPath('read_local_file'),
    },
    {
      name: 'server-curl',
      launch: { args: [peerFile('@mcp-get-community/server-curl/dist/index.js')], env },
      get: byUrl('curl'),
    },
    {
      name: 'npx-fetch',
      launch: { args: [peerFile('@tokenizin/mcp-npx-fetch/dist/index.js')], env },
      get: byUrl('fetch_json'),
      markdown: byUrl('fetch_markdown'),
    },
    {
      name: 'rest-api',
      launch: {
        args: [peerFile('dkmaker-mcp-rest-api/build/index.js')],
        env: { ...env, REST_BASE_URL: origin },
      },
      get: (endpoint) => ({ name: 'test_request', arguments: { method: 'GET', endpoint } }),
    },
    {
      name: 'filesystem',
      launch: {
        args: [peerFile('@modelcontextprotocol/server-filesystem/dist/index.js'), workspace],
        env,
      },
      read: byPath('read_text_file'),
    },
  ];
}
