import type { LogOutputChannel } from 'vscode';
import { activityCommands } from '../activity/commands.ts';
import type { ApprovalDesk } from '../approvals/desk.ts';
import type { ClientRoster } from '../clients/roster.ts';
import { type HelpParts, helpCommands } from '../help/commands.ts';
import type { OwnTools } from '../own-tools/commands.ts';
import type { Running } from '../run/commands.ts';
import { secretCommands } from '../secrets/commands.ts';
import type { StoredValues } from '../secrets/stored-values.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { HostedServers } from '../servers/commands.ts';
import { settingsCommands } from '../settings/commands.ts';
import type { Sidebar } from '../views/sidebar.ts';
import type { Handlers } from './register.ts';
import { toolCommands } from './tools.ts';

interface Parts extends HelpParts {
  approvals: ApprovalDesk;
  clients: ClientRoster;
  hosted: HostedServers;
  log: LogOutputChannel;
  own: OwnTools;
  running: Running;
  server: ManagedServer;
  secrets: StoredValues;
  sidebar: Sidebar;
}

export function commandHandlers(parts: Parts): Handlers {
  const { log, server } = parts;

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
    ...secretCommands(parts),
    ...settingsCommands(parts),
    ...toolCommands(parts),
  };
}
