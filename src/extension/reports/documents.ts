import {
  Disposable,
  EventEmitter,
  languages,
  type TextDocumentShowOptions,
  Uri,
  window,
  workspace,
} from 'vscode';
import { oneLine } from '../../contract/text.ts';

export interface Content {
  /** The name of its tab. */
  name: string;
  /** Tells apart documents of one name. One with the same name and key takes the other's tab. */
  key?: string;
  language: string;
  text: string;
}

export interface Documents<T extends Content> extends Disposable {
  show(content: T, options?: TextDocumentShowOptions): Promise<Uri>;
  /** Undefined for a document that is not one of these. */
  at(uri: Uri | undefined): T | undefined;
}

/** Read-only tabs under a URI scheme. They stay in memory, since a response may hold credentials. */
export function memoryDocuments<T extends Content>(scheme: string): Documents<T> {
  const contents = new Map<string, T>();
  const changed = new EventEmitter<Uri>();
  const at = (uri: Uri | undefined) => contents.get(String(uri));

  const registrations = Disposable.from(
    changed,
    workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) =>
        at(uri)?.text ?? 'This text was kept only while its tab was open.',
    }),
    workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      // A change of language is announced as a close too.
      if (isClosed) contents.delete(String(uri));
    }),
  );

  return {
    at,
    async show(content, options) {
      const name = oneLine(content.name, 60).replaceAll(/[/\\]/g, ' ');
      const uri = Uri.from({ scheme, path: `/${name}`, query: content.key });
      contents.set(String(uri), content);
      changed.fire(uri);
      const document = await workspace.openTextDocument(uri);
      await languages.setTextDocumentLanguage(document, content.language);
      await window.showTextDocument(document, { preview: true, ...options });
      return uri;
    },
    dispose: () => void registrations.dispose(),
  };
}
