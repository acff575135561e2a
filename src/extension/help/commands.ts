import { commands, env, ProgressLocation, version, window, workspace } from 'vscode';
import { formatCount } from '../../contract/text.ts';
import type { Home } from '../../store/home.ts';
import { notify } from '../notify.ts';
import type { Observable } from '../observable.ts';
import { renderReport } from '../reports/report.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import type { Cli } from '../server/cli.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Health } from '../views/health.ts';
import { diagnosticsReport } from './diagnostics.ts';

export interface HelpParts {
  extensionId: string;
  home: Home;
  cli: Cli;
  health: Observable<Health>;
  roots(this: void): string[];
  settings: EditorSettings;
  tabs: ReportTabs;
}

export function helpCommands(parts: HelpParts) {
  const { extensionId, home, cli, health, roots, settings, tabs } = parts;

  async function diagnose() {
    const { stdout, fault } = await cli([...roots().map((root) => `--root=${root}`), 'doctor']);
    const folders = formatCount(workspace.workspaceFolders?.length ?? 0, 'folder');
    const editor = {
      Editor: `${env.appName} ${version}, ${env.remoteName ? 'remote' : env.appHost}`,
      Workspace: `${folders}, ${workspace.isTrusted ? 'trusted' : 'untrusted'}`,
    };
    const typed = (key: string) => settings.typed(key);
    return diagnosticsReport({
      home,
      health: health.value,
      editor,
      typed,
      doctor: stdout || (fault ?? ''),
    });
  }

  return {
    async 'toolgate.getStarted'() {
      const open = () =>
        commands.executeCommand('workbench.action.openWalkthrough', `${extensionId}#start`);
      // The editor loads extensions' walkthroughs at the first such command, too late for that one.
      await open();
      await open();
    },

    async 'toolgate.diagnose'() {
      const progress = { location: ProgressLocation.Window, title: 'Checking MCP Toolgate' };
      const report = await window.withProgress(progress, diagnose);
      await tabs.show(report);
      notify('Information', 'This report holds no credentials, rules or arguments.', {
        Copy: () => env.clipboard.writeText(renderReport(report)),
      });
    },
  };
}
