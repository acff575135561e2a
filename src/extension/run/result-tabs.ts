import {
  CodeLens,
  Disposable,
  languages,
  Range,
  StatusBarAlignment,
  type Uri,
  ViewColumn,
  window,
  workspace,
} from 'vscode';
import { inert, oneLine } from '../../contract/text.ts';
import type { Results } from '../../store/results.ts';
import type { CommandId } from '../commands/table.ts';
import { memoryDocuments } from '../reports/documents.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import { type Finished, type ShownResult, showable } from './result.ts';

const SCHEME = 'toolgate-result';
const ICONS = { good: 'pass', warning: 'warning', bad: 'error', muted: 'info' };

export type ResultTabs = ReturnType<typeof resultTabs>;

/**
 * A result's tab holds its text alone, so that it can be folded, searched and copied as what it is.
 * How the call went is in a lens above the text and, for when that scrolls away, in the status bar.
 */
export function resultTabs(results: Results, reports: ReportTabs) {
  const documents = memoryDocuments<ShownResult & { key: string }>(SCHEME);
  const item = window.createStatusBarItem('toolgate.result', StatusBarAlignment.Left);
  item.name = 'MCP Toolgate Result';
  item.tooltip = 'Show the details of this result';

  const action = (command: CommandId, title: string, uri: Uri) => ({
    command,
    title,
    arguments: [uri],
  });
  const headline = ({ tone, line }: ShownResult) => `$(${ICONS[tone]}) ${inert(line)}`;
  const resultAt = (uri?: Uri) => documents.at(uri ?? window.activeTextEditor?.document.uri);

  function lensesFor(uri: Uri): CodeLens[] {
    const result = documents.at(uri);
    if (!result) return [];
    const { shortfall, handle } = result;
    const details = (title: string) => action('toolgate.showResultDetails', title, uri);
    return [
      details(headline(result)),
      ...(shortfall ? [details(`$(warning) ${inert(oneLine(shortfall))}`)] : []),
      action('toolgate.saveResult', handle ? 'Save all…' : 'Save…', uri),
    ].map((command) => new CodeLens(new Range(0, 0, 0, 0), command));
  }

  const registrations = Disposable.from(
    documents,
    item,
    languages.registerCodeLensProvider(
      { scheme: SCHEME },
      { provideCodeLenses: ({ uri }) => lensesFor(uri) },
    ),
    window.onDidChangeActiveTextEditor(() => {
      const result = resultAt();
      if (!result) return item.hide();
      item.text = headline(result);
      item.command = 'toolgate.showResultDetails' satisfies CommandId;
      item.show();
    }),
  );

  return {
    /** With `beside`, what the user ran it from stays in sight and keeps the focus. */
    async show(run: Finished, beside: boolean): Promise<void> {
      const result = { ...(await showable(run, results)), key: crypto.randomUUID() };
      const earlier = window.visibleTextEditors.find(({ document }) => documents.at(document.uri));
      const viewColumn = earlier?.viewColumn ?? (beside ? ViewColumn.Beside : ViewColumn.Active);
      await documents.show(result, { viewColumn, preserveFocus: beside });
    },

    async showDetails(uri?: Uri): Promise<void> {
      const result = resultAt(uri);
      // The details would take the place of a tab that is only a preview.
      if (result) await documents.show(result, { preview: false });
      if (result) await reports.show({ ...result.details, key: result.key });
    },

    async save(uri?: Uri): Promise<void> {
      const result = resultAt(uri);
      const file = result && (await window.showSaveDialog({ title: 'Save Result' }));
      if (!result || !file) return;
      const bytes = result.handle
        ? (await results.read(result.handle)).bytes
        : Buffer.from(result.text);
      await workspace.fs.writeFile(file, bytes);
    },

    dispose: () => void registrations.dispose(),
  };
}
