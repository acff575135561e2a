import type { Home } from '../../store/home.ts';

/** How to start a server, in the shape that MCP clients take as a stdio entry. */
export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface LaunchOptions {
  script: string;
  home: Home;
  roots: readonly string[];
  memoryMegabytes: number;
  /** For the window's own server, while it is to listen too. */
  port?: number;
}

/** The editor's own runtime runs the server, so that users need no Node. */
export function launchOf({ script, home, roots, memoryMegabytes, port }: LaunchOptions): Launch {
  return {
    command: process.execPath,
    args: [
      `--max-old-space-size=${memoryMegabytes}`,
      script,
      '--home',
      home.root,
      ...roots.flatMap((root) => ['--root', root]),
      ...(port === undefined ? [] : [`--editor-port=${port}`]),
    ],
    env: { ELECTRON_RUN_AS_NODE: '1' },
  };
}
