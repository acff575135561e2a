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
}

/** The editor's own runtime runs the server, so that users need no Node. */
export function launchOf({ script, home, roots, memoryMegabytes }: LaunchOptions): Launch {
  return {
    command: process.execPath,
    args: [
      `--max-old-space-size=${memoryMegabytes}`,
      script,
      '--home',
      home.root,
      ...roots.flatMap((root) => ['--root', root]),
    ],
    env: { ELECTRON_RUN_AS_NODE: '1' },
  };
}
