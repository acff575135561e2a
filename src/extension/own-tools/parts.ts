import type { ExtensionContext } from 'vscode';
import type { Home } from '../../store/home.ts';
import { findToolFiles, type ToolFile } from '../../store/tool-files.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import type { Cli } from '../server/cli.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';

export interface Parts {
  cli: Cli;
  context: ExtensionContext;
  home: Home;
  roots(this: void): string[];
  server: ManagedServer;
  settings: EditorSettings;
  tabs: ReportTabs;
}

/** Where a tool, a file or a fault is. With no `file`, it is in the settings. */
export interface Definition {
  file?: string;
  tool?: string;
  line?: number;
  column?: number;
  place?: readonly (string | number)[];
}

export function toolFilesOf({ home, roots, settings }: Parts): ToolFile[] {
  return findToolFiles(home, settings.published.value?.config?.toolFiles ?? [], roots());
}

/** Runs a command of the server program on this workspace, and gives what it prints as JSON. */
export async function askProgram<T>({ cli, roots }: Parts, args: string[], input?: string) {
  const { stdout, fault } = await cli([...roots().map((root) => `--root=${root}`), ...args], input);
  if (fault) throw new Error(fault);
  return JSON.parse(stdout) as T;
}

/** Brings the sidebar and Problems up to date. Like any command, it starts a server that is down. */
export async function refresh({ server }: Parts): Promise<void> {
  await server.start();
  await server.refreshStatus();
}
