import { Disposable, EventEmitter, languages, Uri, window, workspace } from 'vscode';
import { oneLine } from '../../contract/text.ts';
import { type Report, renderReport } from './report.ts';

/** Both the URI scheme and, as in `contributes.languages`, the language. */
const REPORT = 'toolgate-report';

export interface ReportTabs extends Disposable {
  show(report: Report): Promise<void>;
}

/** Shows reports in read-only tabs. They stay in memory, since a response may hold credentials. */
export function reportTabs(): ReportTabs {
  const texts = new Map<string, string>();
  const changed = new EventEmitter<Uri>();

  const registrations = Disposable.from(
    changed,
    workspace.registerTextDocumentContentProvider(REPORT, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) =>
        texts.get(uri.toString()) ?? 'This report went with the window that opened it.',
    }),
    workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      // A change of language is announced as a close too.
      if (isClosed) texts.delete(uri.toString());
    }),
  );

  return {
    async show(report) {
      const name = oneLine(report.name, 60).replaceAll(/[/\\]/g, ' ');
      const uri = Uri.from({ scheme: REPORT, path: `/${name}`, query: report.key });
      texts.set(uri.toString(), renderReport(report));
      changed.fire(uri);
      const document = await workspace.openTextDocument(uri);
      await languages.setTextDocumentLanguage(document, REPORT);
      await window.showTextDocument(document, { preview: true });
    },
    dispose: () => void registrations.dispose(),
  };
}
