import { commands } from 'vscode';
import { lazy } from '../../contract/lazy.ts';
import { SECTION } from './catalog.ts';
import type { PageParts } from './page/model.ts';

/** Each may be given a key, such as `network.allow`. The title bar of a view passes a row instead. */
export function settingsCommands(parts: PageParts & { extensionId: string }) {
  const page = lazy(async () => (await import('./page/open.ts')).settingsPage(parts));
  return {
    'toolgate.openSettings': async (key: unknown) =>
      (await page())(typeof key === 'string' ? key : undefined),
    'toolgate.openNativeSettings': (key: unknown) =>
      commands.executeCommand(
        'workbench.action.openSettings',
        typeof key === 'string' ? `${SECTION}.${key}` : `@ext:${parts.extensionId}`,
      ),
  };
}
