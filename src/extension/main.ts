import { EventEmitter, type ExtensionContext, env, window, workspace } from 'vscode';
import { PRODUCT } from '../contract/product.ts';
import { defaultHome } from '../store/home.ts';
import { approvalDesk } from './approvals/desk.ts';
import { offerToEditor } from './clients/provider.ts';
import { clientRoster } from './clients/roster.ts';
import { commandHandlers } from './commands/handlers.ts';
import { registerCommands } from './commands/register.ts';
import { trackMilestones } from './help/milestones.ts';
import { derived } from './observable.ts';
import { ownTools } from './own-tools/commands.ts';
import { reportTabs } from './reports/tabs.ts';
import { runningCommands } from './run/commands.ts';
import { storedValues } from './secrets/stored-values.ts';
import { cliOf } from './server/cli.ts';
import { launchOf } from './server/launch.ts';
import { followPort, portOf } from './server/listening.ts';
import { manageServer } from './server/managed-server.ts';
import { hostedServers } from './servers/commands.ts';
import { followEditorSettings } from './settings/editor-settings.ts';
import { raiseAlerts } from './views/alerts.ts';
import { createSidebar } from './views/sidebar.ts';
import { createStatusBar } from './views/status-bar.ts';

/** Only wires the parts together. Whatever touches the disk or starts a process comes after. */
export function activate(context: ExtensionContext): void {
  const home = defaultHome(env.uriScheme);
  const bundled = context.asAbsolutePath('dist/toolgate.js');
  const log = window.createOutputChannel(PRODUCT.title, { log: true });
  const settings = followEditorSettings(home, context.globalStorageUri);

  /** Publishes first, so that no server starts under settings that the user has since changed. */
  async function windowLaunch({ mayListen = false } = {}) {
    const { editor } = await settings.publish();
    const { memoryMegabytes } = editor;
    const port = mayListen ? portOf(editor) : undefined;
    return launchOf({ script: bundled, home, roots: workspaceRoots(), memoryMegabytes, port });
  }

  const server = manageServer(() => windowLaunch({ mayListen: true }), log);
  const port = followPort(home, settings.published, server, log);
  const health = derived([server.state, server.status, settings.published, port.listening], () => ({
    state: server.state.value,
    status: server.status.value,
    published: settings.published.value,
    listening: port.listening.value,
  }));
  const sidebar = createSidebar(home, health, settings);
  const tabs = reportTabs();
  const cli = cliOf(home, bundled);
  const secrets = storedValues(cli);
  const approvals = approvalDesk(home, settings, tabs);
  const clients = clientRoster({ context, home, bundled, settings, port, log });
  const extensionId = context.extension.id;
  const parts = {
    cli,
    clients,
    context,
    extensionId,
    health,
    home,
    log,
    roots: workspaceRoots,
    secrets,
    server,
    settings,
    sidebar,
    tabs,
  };
  const running = runningCommands({ ...parts, storage: context.globalState });
  const own = ownTools(parts);
  const hosted = hostedServers(parts);
  const launchChanged = new EventEmitter<void>();

  context.subscriptions.push(
    { dispose: () => void server.stop() },
    settings,
    port,
    approvals,
    clients,
    sidebar,
    tabs,
    running,
    own,
    hosted,
    launchChanged,
    createStatusBar(health),
    raiseAlerts(server, settings, port, log),
    registerCommands(commandHandlers({ ...parts, approvals, hosted, own, running }), log),
    offerToEditor(windowLaunch, launchChanged.event, log),
    settings.published.onChange(() => void server.refreshStatus()),
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('toolgate.editor')) launchChanged.fire();
    }),
    workspace.onDidChangeWorkspaceFolders(() => {
      launchChanged.fire();
      if (!['running', 'starting'].includes(server.state.value.kind)) return;
      log.info('The workspace folders have changed, so the server restarts with the new roots.');
      void server.restart();
    }),
  );

  void settings.publish().then(async ({ editor }) => {
    if (editor.autoStart || editor.listen) await server.start();
    else log.info('toolgate.editor.autoStart is off, so the server starts with the first command.');
    context.subscriptions.push(trackMilestones(extensionId, home, settings));
    await clients.refresh();
  });
}

function workspaceRoots(): string[] {
  const folders = workspace.workspaceFolders ?? [];
  return folders.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : []));
}
