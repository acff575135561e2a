import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { commands, Disposable, type ExtensionContext, env, workspace } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import type { Home } from '../../store/home.ts';
import { listLive } from '../../store/live.ts';
import { stampOf } from '../../store/stamp.ts';
import { openTokens } from '../../store/tokens.ts';
import { feed } from '../activity/feed.ts';
import { markStep } from '../help/steps.ts';
import type { Log } from '../log.ts';
import type { EditorPort } from '../server/listening.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import { unreadable } from '../views/row.ts';
import { createTree } from '../views/tree.ts';
import { clientsContent, isAgent, outsideClients, sessionsOverHttp } from './clients-view.ts';
import { clientCommands } from './commands.ts';
import { installServer } from './install.ts';
import { changePreviews } from './preview.ts';
import { SERVES_EDITOR } from './provider.ts';
import { entryLaunch, linkRuntime, type Runtime } from './runtime.ts';
import { surveyor } from './survey.ts';

interface RosterParts {
  context: ExtensionContext;
  home: Home;
  /** The server in the extension's own directory. */
  bundled: string;
  settings: EditorSettings;
  port: EditorPort;
  log: Log;
}

/** The clients outside the editor: their view, their commands, and the server that they start. */
export function clientRoster({ context, home, bundled, settings, port, log }: RosterParts) {
  const machine = {
    platform: process.platform,
    userHome: homedir(),
    env: process.env,
    globalStorage: dirname(context.globalStorageUri.fsPath),
  };
  const own = SERVES_EDITOR ? { name: env.appName, scheme: env.uriScheme } : undefined;
  const surveyFor = surveyor(machine);
  const previews = changePreviews();
  const tokens = openTokens(home);
  let configured: boolean | undefined;

  async function runtime(): Promise<Runtime> {
    const { editor } = settings.published.value ?? (await settings.publish());
    return { ...machine, execPath: process.execPath, memoryMegabytes: editor.memoryMegabytes };
  }

  /** Publishes first, so that no server starts under settings that the user has since changed. */
  async function install() {
    await settings.publish();
    await installServer(home, bundled);
    return linkRuntime(home, await runtime());
  }

  async function look() {
    const all = await surveyFor(entryLaunch(home, await runtime()), {
      url: port.address(),
      tokens,
    });
    const live = [
      ...listLive(home, 'server'),
      ...listLive(home, 'listener').flatMap(sessionsOverHttp),
    ];
    // A client that is connected was configured somehow, if not by us.
    const now = all.some(({ state }) => state === 'current') || live.some(isAgent);
    if (now !== configured) {
      configured = now;
      markStep(context.extension.id, 'connect', now);
    }
    return { all, live };
  }

  /** Brings the entries that clients already have up to this version, runtime and settings. */
  async function refresh(): Promise<void> {
    try {
      await install();
      await look();
    } catch (error) {
      log.error(`The server could not be installed for other clients: ${messageOf(error)}`);
    }
  }

  const reading = feed({
    // Each second too: a client edits its own settings, and a killed server leaves no sign.
    stamp: () => `${stampOf(home.live)} ${Math.floor(Date.now() / 1000)}`,
    read: look,
  });

  function render() {
    const { value } = reading;
    if (value.kind === 'loading') return undefined;
    if (value.kind === 'unreadable') return { rows: [unreadable('the clients', value.reason)] };
    return clientsContent(value.data.all, value.data.live, own);
  }

  setContext('servesEditor', SERVES_EDITOR);
  const parts = Disposable.from(
    previews,
    createTree({ id: 'toolgate.clients', inputs: [reading], render }),
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('toolgate.editor')) void refresh();
    }),
  );

  const survey = async () => outsideClients((await look()).all, own);

  return {
    machine,
    previews,
    survey,
    refresh,
    dispose: () => void parts.dispose(),
    handlers: clientCommands({
      home,
      port,
      previews,
      install,
      survey,
      profiles: () => settings.published.value?.config?.profiles ?? {},
      onChanged: () => void refresh(),
    }),
  };
}

export type ClientRoster = ReturnType<typeof clientRoster>;

function setContext(key: string, value: boolean): void {
  void commands.executeCommand('setContext', `toolgate.${key}`, value);
}
