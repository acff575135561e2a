import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { commands, languages, TabInputTextDiff, Uri, window, workspace } from 'vscode';
import { inert } from '../../contract/text.ts';
import type { Change } from './settings-file.ts';

const SCHEME = 'toolgate-preview';

export interface Wording {
  /** Of the tab and the question. */
  title: string;
  /** The file, as the user knows it. */
  place: string;
}

/** Shows changes as diffs. Their text stays in memory, since settings hold other servers' keys. */
export function changePreviews() {
  const texts = new Map<string, string>();
  const provider = workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => texts.get(query) ?? '',
  });

  async function open(file: string, text: string): Promise<Uri> {
    const uri = Uri.from({ scheme: SCHEME, path: `/${basename(file)}`, query: randomUUID() });
    texts.set(uri.query, text.replace(/^\ufeff/, ''));
    const document = await workspace.openTextDocument(uri);
    if (document.languageId === 'json') await languages.setTextDocumentLanguage(document, 'jsonc');
    return uri;
  }

  return {
    dispose: () => void provider.dispose(),

    /** Whether the user wants the change. The diff can be read and scrolled meanwhile. */
    async confirm({ file, before, after }: Change, { title, place }: Wording): Promise<boolean> {
      const [left, right] = await Promise.all([open(file, before ?? ''), open(file, after)]);
      try {
        await commands.executeCommand('vscode.diff', left, right, `${title} (preview)`);
        const apply = {
          label: `$(check) ${before === undefined ? 'Create' : 'Change'} ${inert(place)}`,
          description: before === undefined ? undefined : 'and keep a backup',
        };
        const choice = await window.showQuickPick([apply, { label: '$(close) Cancel' }], {
          placeHolder: `${title}: apply the change shown below?`,
          ignoreFocusOut: true,
        });
        return choice === apply;
      } finally {
        const tabs = window.tabGroups.all
          .flatMap((group) => group.tabs)
          .filter(
            ({ input }) =>
              input instanceof TabInputTextDiff && input.modified.query === right.query,
          );
        await window.tabGroups.close(tabs);
        for (const { query } of [left, right]) texts.delete(query);
      }
    },
  };
}

export type Previews = ReturnType<typeof changePreviews>;
