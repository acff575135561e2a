import { commands, type LogOutputChannel, window } from 'vscode';
import { clearCache } from '../../store/cache/files.ts';
import type { Home } from '../../store/home.ts';
import { callReport } from '../activity/call-report.ts';
import type { ApprovalDesk } from '../approvals/desk.ts';
import type { ClientRoster } from '../clients/roster.ts';
import { type HelpParts, helpCommands } from '../help/commands.ts';
import { notify } from '../notify.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import { schemaReport } from '../reports/templates.ts';
import type { Running } from '../run/commands.ts';
import { secretCommands } from '../secrets/commands.ts';
import type { StoredValues } from '../secrets/stored-values.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import { SECTION } from '../settings/catalog.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Sidebar } from '../views/sidebar.ts';
import type { RowHandle } from '../views/tree.ts';
import type { Handlers } from './register.ts';

export interface Parts extends HelpParts {
  approvals: ApprovalDesk;
  clients: ClientRoster;
  extensionId: string;
  home: Home;
  log: LogOutputChannel;
  running: Running;
  server: ManagedServer;
  settings: EditorSettings;
  secrets: StoredValues;
  sidebar: Sidebar;
  tabs: ReportTabs;
}

export function commandHandlers(parts: Parts): Handlers {
  const { extensionId, home, log, server, sidebar, tabs } = parts;

  return {
    'toolgate.startServer': () => server.start(),
    'toolgate.stopServer': () => server.stop(),
    'toolgate.restartServer': () => server.restart(),
    'toolgate.showLog': () => log.show(),
    ...parts.approvals.handlers,
    ...helpCommands(parts),
    ...parts.running.handlers,

    async 'toolgate.clearCache'() {
      await clearCache(home);
      window.setStatusBarMessage('$(check) Cleared the cache of every client', 3000);
    },

    ...parts.clients.handlers,
    ...secretCommands(home, parts.settings, parts.secrets),

    'toolgate.openSettings': (key: unknown) =>
      commands.executeCommand(
        'workbench.action.openSettings',
        // The title bar of a view passes the focused row.
        typeof key === 'string' ? `${SECTION}.${key}` : `@ext:${extensionId}`,
      ),

    'toolgate.openCall': ({ row: { subject } }: RowHandle) =>
      subject?.kind === 'call' && tabs.show(callReport(subject.call)),
    'toolgate.openSchema': ({ row: { subject } }: RowHandle) =>
      subject?.kind === 'tool' && tabs.show(schemaReport(subject.tool)),
    // The editor drops a click on a row that it is redrawing; a context menu it does not.
    'toolgate.switchTool': ({ row }: RowHandle) => sidebar.switchTool(row, !row.checked),
    'toolgate.showOlderCalls': () => sidebar.showOlderCalls(),
  };
}
