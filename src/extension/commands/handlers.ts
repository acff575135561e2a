import type { LogOutputChannel } from 'vscode';
import type { Home } from '../../store/home.ts';
import { activityCommands } from '../activity/commands.ts';
import type { ApprovalDesk } from '../approvals/desk.ts';
import type { ClientRoster } from '../clients/roster.ts';
import { type HelpParts, helpCommands } from '../help/commands.ts';
import type { OwnTools } from '../own-tools/commands.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import { schemaReport } from '../reports/templates.ts';
import type { Running } from '../run/commands.ts';
import { secretCommands } from '../secrets/commands.ts';
import type { StoredValues } from '../secrets/stored-values.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { HostedServers } from '../servers/commands.ts';
import { settingsCommands } from '../settings/commands.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Sidebar } from '../views/sidebar.ts';
import type { RowHandle } from '../views/tree.ts';
import type { Handlers } from './register.ts';

export interface Parts extends HelpParts {
  approvals: ApprovalDesk;
  clients: ClientRoster;
  extensionId: string;
  home: Home;
  hosted: HostedServers;
  log: LogOutputChannel;
  own: OwnTools;
  running: Running;
  server: ManagedServer;
  settings: EditorSettings;
  secrets: StoredValues;
  sidebar: Sidebar;
  tabs: ReportTabs;
}

export function commandHandlers(parts: Parts): Handlers {
  const { home, log, server, sidebar, tabs } = parts;

  return {
    'toolgate.startServer': () => server.start(),
    'toolgate.stopServer': () => server.stop(),
    'toolgate.restartServer': () => server.restart(),
    'toolgate.showLog': () => log.show(),
    ...parts.approvals.handlers,
    ...helpCommands(parts),
    ...parts.running.handlers,
    ...parts.own.handlers,
    ...parts.hosted.handlers,
    ...activityCommands(parts),
    ...parts.clients.handlers,
    ...secretCommands(home, parts.settings, parts.secrets),
    ...settingsCommands(parts),

    'toolgate.openSchema': ({ row: { subject } }: RowHandle) =>
      subject?.kind === 'tool' && tabs.show(schemaReport(subject.tool)),
    // The editor drops a click on a row that it is redrawing; a context menu it does not.
    'toolgate.switchTool': ({ row }: RowHandle) => sidebar.switchTool(row, !row.checked),
  };
}
