import { posix, win32 } from 'node:path';

/** All that the place of a client's settings depends on. */
export interface Machine {
  platform: NodeJS.Platform;
  userHome: string;
  env: Record<string, string | undefined>;
  /** Where this editor keeps the data of its extensions. */
  globalStorage: string;
}

export interface Place {
  file: string;
  /** A directory that shows the client to be installed before it has the file. */
  marker: string;
  /** Belongs to one build of the client, so it is never made from nothing. */
  variant?: true;
}

export interface KnownClient {
  id: string;
  name: string;
  /** Matches the name that it gives itself over MCP. */
  announces: RegExp;
  /** In the order that the client prefers them. */
  places(folders: Folders): Place[];
  /** The key that holds its servers, if not `mcpServers`. */
  section?: string;
  /** What its entries need besides the command. */
  fields?: Record<string, unknown>;
  /** Its entry for a URL: the `type`, and the keys if not `url` and `headers`. Absent if it has none. */
  http?: { type?: string; url?: string; headers?: string };
  /** The URI scheme of the editor that it is part of. */
  editor?: string;
}

type Folders = ReturnType<typeof foldersOf>;

function foldersOf({ platform, userHome, env, globalStorage }: Machine) {
  const path = platform === 'win32' ? win32 : posix;
  const join = (...parts: string[]) => path.join(...parts);
  const roaming = env.APPDATA || join(userHome, 'AppData/Roaming');
  const config = platform === 'win32' ? roaming : env.XDG_CONFIG_HOME || join(userHome, '.config');
  return {
    platform,
    env,
    globalStorage,
    join,
    home: userHome,
    config,
    appData: platform === 'darwin' ? join(userHome, 'Library/Application Support') : config,
    at: (directory: string, name: string): Place => ({
      file: join(directory, name),
      marker: join(directory),
    }),
  };
}

export const CLIENTS: readonly KnownClient[] = [
  {
    id: 'claude-code',
    name: 'Claude Code',
    announces: /^claude-code$/,
    http: { type: 'http' },
    fields: { type: 'stdio' },
    places: ({ at, env, home, join }) => [
      env.CLAUDE_CONFIG_DIR
        ? at(env.CLAUDE_CONFIG_DIR, '.claude.json')
        : { file: join(home, '.claude.json'), marker: join(home, '.claude') },
    ],
  },
  {
    id: 'claude-desktop',
    name: 'Claude Desktop',
    announces: /^claude-ai$/,
    places({ appData, at, env, home, join, platform }) {
      const name = 'claude_desktop_config.json';
      const plain = at(join(appData, 'Claude'), name);
      if (platform !== 'win32') return [plain];
      // The MSIX build sees a private copy of %APPDATA%.
      const local = env.LOCALAPPDATA || join(home, 'AppData/Local');
      const packaged = join(local, 'Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude');
      return [{ ...at(packaged, name), variant: true }, plain];
    },
  },
  {
    id: 'cline',
    name: 'Cline',
    announces: /^@?cline\b/i,
    http: { type: 'streamableHttp' },
    places({ at, env, globalStorage, home, join }) {
      const name = 'settings/cline_mcp_settings.json';
      const data = env.CLINE_DATA_DIR || join(env.CLINE_DIR || join(home, '.cline'), 'data');
      const older = join(globalStorage, 'saoudrizwan.claude-dev');
      return [at(data, name), { ...at(older, name), variant: true }];
    },
  },
  {
    id: 'codex',
    name: 'Codex',
    announces: /^codex\b/,
    http: { headers: 'http_headers' },
    section: 'mcp_servers',
    places: ({ at, env, home, join }) => [
      at(env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
    ],
  },
  {
    id: 'continue',
    name: 'Continue',
    announces: /^continue\b/,
    http: { type: 'http' },
    // It reads every file of this directory, so its config.yaml can be left alone.
    places: ({ at, env, home, join }) => [
      at(env.CONTINUE_GLOBAL_DIR || join(home, '.continue'), 'mcpServers/toolgate.json'),
    ],
  },
  {
    id: 'copilot-cli',
    name: 'Copilot CLI',
    announces: /^(github-copilot|copilot-cli)\b/,
    http: { type: 'http' },
    fields: { type: 'local', tools: ['*'] },
    places: ({ at, env, home, join }) => [
      at(env.COPILOT_HOME || join(home, '.copilot'), 'mcp-config.json'),
    ],
  },
  {
    id: 'cursor',
    name: 'Cursor',
    announces: /^cursor\b/i,
    http: {},
    editor: 'cursor',
    places: ({ at, home, join }) => [at(join(home, '.cursor'), 'mcp.json')],
  },
  {
    id: 'devin',
    name: 'Devin Desktop',
    announces: /^devin\b/i,
    http: {},
    places: ({ at, config, join }) => [at(join(config, 'devin'), 'mcp_config.json')],
  },
  {
    id: 'gemini-cli',
    name: 'Gemini CLI',
    announces: /^gemini-cli\b/,
    http: { type: 'http' },
    places: ({ at, env, home, join }) => [
      at(join(env.GEMINI_CLI_HOME || home, '.gemini'), 'settings.json'),
    ],
  },
  {
    id: 'vscode',
    name: 'VS Code',
    announces: /^Visual Studio Code$/,
    http: { type: 'http' },
    editor: 'vscode',
    section: 'servers',
    fields: { type: 'stdio' },
    places: ({ appData, at, join }) => [at(join(appData, 'Code/User'), 'mcp.json')],
  },
  {
    id: 'windsurf',
    name: 'Windsurf',
    announces: /^windsurf\b/i,
    http: { url: 'serverUrl' },
    places: ({ at, home, join }) => [at(join(home, '.codeium/windsurf'), 'mcp_config.json')],
  },
  {
    id: 'zed',
    name: 'Zed',
    announces: /^zed\b/i,
    http: {},
    section: 'context_servers',
    places({ at, config, home, join, platform }) {
      const parent = platform === 'darwin' ? join(home, '.config') : config;
      return [at(join(parent, platform === 'win32' ? 'Zed' : 'zed'), 'settings.json')];
    },
  },
];

/** The file that holds a client's servers, and whether there is any sign of the client. */
export function locate(
  client: KnownClient,
  machine: Machine,
  exists: (path: string) => boolean,
): { file: string; found: boolean } {
  const places = client.places(foldersOf(machine));
  const seen =
    places.find(({ file }) => exists(file)) ?? places.find(({ marker }) => exists(marker));
  const { file } = seen ?? (places.find(({ variant }) => !variant) as Place);
  return { file, found: seen !== undefined };
}
