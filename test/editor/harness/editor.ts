import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { chromium } from 'playwright-core';
import which from 'which';
import { name, version } from '../../../package.json';
import { type Home, homeAt } from '../../../src/store/home.ts';
import { startCodeServer, userSettingsPath } from './code-server.ts';
import { type EditorWindow, openWindow } from './window.ts';

export type Settings = Record<string, unknown>;

export interface Editor {
  /** The editor's HOME. */
  scratch: string;
  home: Home;
  /** Opens a window on a new folder, and waits until its extensions run. */
  openWindow(workspaceSettings?: Settings): Promise<EditorWindow>;
  openEmptyWindow(): Promise<EditorWindow>;
  /** Opens a workspace file that names these folders of `scratch`. */
  openWorkspace(names: string[], workspaceSettings?: Settings): Promise<EditorWindow>;
  /** Ends the editor and deletes its extensions. The rest of `scratch` stays until `close`. */
  uninstall(): Promise<void>;
  close(): Promise<void>;
}

const QUIET: Settings = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'remote.autoForwardPorts': false,
  'git.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  // Tests of approvals turn them back on.
  'toolgate.approvals.waitSeconds': 0,
  'telemetry.telemetryLevel': 'off',
};

/** Installs the packaged VSIX in a real editor with a scratch HOME, and starts a browser for it. */
export async function startEditor(
  variable: 'CODE_SERVER_PREFIX' | 'OLD_CODE_SERVER_PREFIX',
  settings: Settings = {},
  vsix = `${name}-${version}.vsix`,
): Promise<Editor> {
  const prefix = process.env[variable];
  if (!prefix) throw new Error(`Set ${variable} to a code-server install: see CONTRIBUTING.md.`);

  const scratch = mkdtempSync(join(tmpdir(), 'toolgate-editor-'));
  writeJson(userSettingsPath(scratch), { ...QUIET, ...settings });

  const asksForTrust = 'security.workspace.trust.startupPrompt' in settings;
  const extensions = [resolve(vsix), await packageDriver(scratch)];
  const browser = await chromium.launch({
    executablePath: which.sync('chromium'),
    env: { HOME: scratch, PATH: process.env.PATH ?? '' },
  });
  const server = await startCodeServer({ prefix, scratch, extensions, asksForTrust });
  const context = await browser.newContext({
    viewport: { width: 1280, height: 960 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  let windows = 0;
  let stopped: Promise<void> | undefined;
  const stop = () => (stopped ??= browser.close().then(server.stop));

  return {
    scratch,
    home: homeAt(join(scratch, '.toolgate', 'code-oss')),
    async openWindow(workspaceSettings = {}) {
      const folder = join(scratch, `project-${++windows}`);
      writeJson(join(folder, '.vscode', 'settings.json'), workspaceSettings);
      return openWindow(await context.newPage(), server.url, folder);
    },
    openEmptyWindow: async () =>
      openWindow(await context.newPage(), server.url, join(scratch, 'empty'), 'ew=true'),
    async openWorkspace(names, settings = {}) {
      const folders = names.map((folder) => ({ path: join(scratch, folder) }));
      for (const { path } of folders) mkdirSync(path, { recursive: true });
      const file = join(scratch, `${names.join('-')}.code-workspace`);
      writeJson(file, { folders, settings });
      return openWindow(
        await context.newPage(),
        server.url,
        join(scratch, names[0] ?? ''),
        `workspace=${file}`,
      );
    },
    async uninstall() {
      await stop();
      rmSync(join(scratch, 'extensions'), { recursive: true });
    },
    async close() {
      await stop();
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

async function packageDriver(directory: string): Promise<string> {
  const packagePath = join(directory, 'driver.vsix');
  await createVSIX({
    cwd: join(import.meta.dirname, '..', 'driver'),
    packagePath,
    dependencies: false,
    skipLicense: true,
    allowMissingRepository: true,
  });
  return packagePath;
}

function writeJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(value, null, 2));
}
