import { commands, Disposable } from 'vscode';
import { PRODUCT } from '../../contract/product.ts';
import { execute } from '../commands/register.ts';
import type { Log } from '../log.ts';
import { notify } from '../notify.ts';
import type { EditorPort } from '../server/listening.ts';
import type { Supervisor } from '../server/supervisor.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';

/** Interrupts the user for the things that only the user can mend, and once for each. */
export function raiseAlerts(
  server: Supervisor,
  settings: EditorSettings,
  port: EditorPort,
  log: Log,
): Disposable {
  let reported: string[] = [];

  return Disposable.from(
    server.state.onChange((state) => {
      if (state.kind !== 'failed') return;
      notify('Error', `${PRODUCT.title}: ${state.reason}`, {
        'Show Log': () => execute('toolgate.showLog'),
        'Start Again': () => execute('toolgate.startServer'),
      });
    }),
    port.listening.onChange((listening) => {
      if (listening.kind !== 'blocked') return;
      notify('Warning', `${PRODUCT.title} is not listening. ${listening.reason}`, {
        'Change Port': () =>
          commands.executeCommand('workbench.action.openSettings', 'toolgate.editor.port'),
      });
    }),
    settings.published.onChange((published) => {
      const problems = published?.problems ?? [];
      const fresh = problems.filter((problem) => !reported.includes(problem));
      reported = problems;
      for (const problem of fresh) log.error(problem);
      if (!fresh[0]) return;
      const lead = published?.config ? '' : ' refuses all calls until its settings are fixed';
      notify('Error', `${PRODUCT.title}${lead}: ${fresh[0]}`, {
        // The settings page has no place for a misspelt key.
        'Open settings.json': () => commands.executeCommand('workbench.action.openSettingsJson'),
      });
    }),
  );
}
