import { homedir } from 'node:os';
import {
  CodeLens,
  Disposable,
  languages,
  Range,
  StatusBarAlignment,
  Uri,
  ViewColumn,
  window,
  workspace,
} from 'vscode';
import { dotted, inert, oneLine } from '../../contract/text.ts';
import type { Results } from '../../store/results.ts';
import { TONE_ICONS } from '../../webview/tone.ts';
import { execute } from '../commands/register.ts';
import type { CommandId } from '../commands/table.ts';
import { notify } from '../notify.ts';
import { memoryDocuments } from '../reports/documents.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import { type Finished, type ShownResult, showable } from './result.ts';

const SCHEME = 'toolgate-result';
const EXTENSIONS: Record<string, string> = { markdown: 'md', plaintext: 'txt', jsonl: 'json' };

export type ResultTabs = ReturnType<typeof resultTabs>;

/**
 * A result's tab holds its text alone, so that it can be folded, searched and copied as what it is.
 * How the call went is in a lens above the text and, for when that is out of sight, in the status bar.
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
  const editorInSight = () =>
    [window.activeTextEditor, ...window.visibleTextEditors].find((editor) =>
      documents.at(editor?.document.uri),
    );
  const resultAt = (uri?: Uri) => documents.at(uri ?? editorInSight()?.document.uri);

  function lensesFor(uri: Uri): CodeLens[] {
    const result = documents.at(uri);
    if (!result) return [];
    const { shortfall, handle } = result;
    const details = (title: string) => action('toolgate.showResultDetails', title, uri);
    return [
      details(inert(result.line)),
      ...(shortfall ? [details(inert(oneLine(shortfall)))] : []),
      action('toolgate.saveResult', handle ? 'Save all…' : 'Save…', uri),
    ].map((command) => new CodeLens(new Range(0, 0, 0, 0), command));
  }

  function updateStatusBar(): void {
    const uri = editorInSight()?.document.uri;
    const result = documents.at(uri);
    if (!uri || !result) return item.hide();
    const line = dotted(result.line, result.shortfall);
    item.text = `$(${TONE_ICONS[result.tone]}) ${inert(oneLine(line, 80))}`;
    item.command = action('toolgate.showResultDetails', 'Show Result Details', uri);
    item.show();
  }

  const registrations = Disposable.from(
    documents,
    item,
    languages.registerCodeLensProvider(
      { scheme: SCHEME },
      { provideCodeLenses: ({ uri }) => lensesFor(uri) },
    ),
    window.onDidChangeVisibleTextEditors(updateStatusBar),
    window.onDidChangeActiveTextEditor(updateStatusBar),
  );

  return {
    /** With `beside`, what the user ran it from stays in sight and keeps the focus. */
    async show(run: Finished, beside: boolean): Promise<void> {
      const result = { ...(await showable(run, results)), key: crypto.randomUUID() };
      const usual = beside ? ViewColumn.Beside : ViewColumn.Active;
      const viewColumn = editorInSight()?.viewColumn ?? usual;
      const uri = await documents.show(result, { viewColumn, preserveFocus: beside });
      // The editor draws no lens on a text of very many lines.
      if (result.handle) {
        const saveAll = () => execute('toolgate.saveResult', uri);
        notify('Information', `${result.shortfall} is shown.`, { 'Save All…': saveAll });
      }
    },

    async showDetails(uri?: Uri): Promise<void> {
      const result = resultAt(uri);
      if (!result) return;
      // The details would take the place of a tab that is only a preview.
      await documents.show(result, { viewColumn: editorInSight()?.viewColumn, preview: false });
      await reports.show({ ...result.details, key: result.key });
    },

    async save(uri?: Uri): Promise<void> {
      const result = resultAt(uri);
      if (!result) return;
      const folder = workspace.workspaceFolders?.[0]?.uri ?? Uri.file(homedir());
      const name = `result.${EXTENSIONS[result.language] ?? result.language}`;
      const defaultUri = Uri.joinPath(folder, name);
      const file = await window.showSaveDialog({ title: 'Save Result', defaultUri });
      if (!file) return;
      const bytes = result.handle
        ? (await results.read(result.handle)).bytes
        : Buffer.from(result.text);
      await workspace.fs.writeFile(file, bytes);
    },

    dispose: () => void registrations.dispose(),
  };
}
