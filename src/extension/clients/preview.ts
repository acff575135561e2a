import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import {
  commands,
  languages,
  TabInputText,
  TabInputTextDiff,
  Uri,
  window,
  workspace,
} from 'vscode';
import { dotted, inert } from '../../contract/text.ts';
import { withTokensHidden } from './link.ts';
import type { Change } from './settings-file.ts';

const SCHEME = 'toolgate-preview';

export interface Wording {
  /** Of the tab and the question. */
  title: string;
  /** The file, as the user knows it. */
  place: string;
}

interface Texts {
  file: string;
  before?: string;
  after: string;
  language?: string;
}

/** Shows changes as diffs. Their text stays in memory, since settings hold other servers' keys. */
export function changePreviews() {
  const texts = new Map<string, string>();
  const provider = workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => texts.get(query) ?? '',
  });

  async function open({ file, language }: Texts, text: string): Promise<Uri> {
    const uri = Uri.from({ scheme: SCHEME, path: `/${basename(file)}`, query: randomUUID() });
    texts.set(uri.query, withTokensHidden(text.replace(/^\ufeff/, '')));
    const document = await workspace.openTextDocument(uri);
    const wanted = language ?? (document.languageId === 'json' && 'jsonc');
    if (wanted) await languages.setTextDocumentLanguage(document, wanted);
    return uri;
  }

  /** Keeps a diff open while `ask` waits for the user. With no `title`, it is `after` alone. */
  async function showing<T>(shown: Texts, title: string | undefined, ask: () => Promise<T>) {
    const [left, right] = await Promise.all([
      open(shown, shown.before ?? ''),
      open(shown, shown.after),
    ]);
    try {
      if (title) await commands.executeCommand('vscode.diff', left, right, title);
      else await window.showTextDocument(right);
      return await ask();
    } finally {
      const isOurs = ({ input }: { input: unknown }) =>
        (input instanceof TabInputText && input.uri.query === right.query) ||
        (input instanceof TabInputTextDiff && input.modified.query === right.query);
      await window.tabGroups.close(window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOurs));
      for (const { query } of [left, right]) texts.delete(query);
    }
  }

  return {
    dispose: () => void provider.dispose(),
    showing,

    /** Whether the user wants the change. The diff can be read and scrolled meanwhile. */
    confirm: (change: Change, { title, place }: Wording): Promise<boolean> =>
      showing(change, `${title} (preview)`, async () => {
        const isNew = change.before === undefined;
        const apply = {
          label: `$(check) ${isNew ? 'Create' : 'Change'} ${inert(place)}`,
          description: dotted(
            !isNew && 'and keep a backup',
            change.isPrivate && 'only you can then read it',
          ),
        };
        const choice = await window.showQuickPick([apply, { label: '$(close) Cancel' }], {
          placeHolder: `${title}: apply the change shown below?`,
          ignoreFocusOut: true,
        });
        return choice === apply;
      }),
  };
}

export type Previews = ReturnType<typeof changePreviews>;
