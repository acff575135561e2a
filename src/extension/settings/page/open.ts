import { commands } from 'vscode';
import { formatCount } from '../../../contract/text.ts';
import type { SettingsPage } from '../../../webview/settings/protocol.ts';
import { execute } from '../../commands/register.ts';
import { notify } from '../../notify.ts';
import { pageOpener } from '../../page.ts';
import { isOnPage } from './draft.ts';
import { type PageParts, settingsModel } from './model.ts';

/** Returns a function that opens the page, at one setting if it is given a key. */
export function settingsPage(parts: PageParts): (key?: string) => unknown {
  const model = settingsModel(parts);

  const open = pageOpener<SettingsPage>({
    name: 'settings',
    title: 'Toolgate Settings',
    state: model.state,
    requests: {
      ...model.requests,
      async run({ action, argument }) {
        await (action === 'openSettingsFile'
          ? commands.executeCommand('workbench.action.openSettingsJson')
          : execute(`toolgate.${action}`, argument));
      },
    },
    // A webview cannot hold its tab open, and the user may believe that a tool is now off.
    onClose() {
      model.reveal(undefined);
      const { length } = model.changes();
      if (length === 0) return;
      notify('Warning', `Not in force: ${formatCount(length, 'unsaved change')} to the settings.`, {
        Save: () => model.requests.save(),
        Review: open,
        Discard: () => model.requests.discard(),
      });
    },
  });

  return (key) => {
    if (key && !isOnPage(key)) return execute('toolgate.openNativeSettings', key);
    model.reveal(key);
    return open();
  };
}
