import { Diagnostic, Disposable, languages, type Range, Uri, workspace } from 'vscode';
import type { ToolFault } from '../../contract/messages.ts';
import { PRODUCT } from '../../contract/product.ts';
import { oneLine } from '../../contract/text.ts';
import { readToolFile } from '../../store/tool-files.ts';
import { serial } from '../serial.ts';
import { settingsFileBeside } from '../settings/editor-settings.ts';
import type { Parts } from './parts.ts';
import { rangeInSettings, restOfLine } from './places.ts';

const isUserSettings = ({ scheme, path }: Uri) =>
  ['file', 'vscode-userdata', 'vscode-remote'].includes(scheme) &&
  path.endsWith('/User/settings.json');

/** Shows the server's faults in Problems, while it runs to keep them true. */
export function showFaults({ context, server }: Parts): Disposable {
  const collection = languages.createDiagnosticCollection(PRODUCT.name);
  const inTurn = serial();
  // In a remote window this is wrong until the user opens the settings.
  let settingsUri = settingsFileBeside(context.globalStorageUri);

  async function read(file: string | undefined): Promise<string> {
    if (file) return readToolFile(file);
    return new TextDecoder().decode(await workspace.fs.readFile(settingsUri));
  }

  async function diagnose(file: string | undefined, all: ToolFault[]) {
    const text = await read(file).catch(() => '');
    const faults = all.filter((fault) => fault.file === file);
    const diagnostics = faults.flatMap((fault) => {
      const range = file ? restOfLine(text, fault) : rangeInSettings(text, fault.place ?? []);
      return range ? diagnosticOf(range, fault) : [];
    });
    return [file ? Uri.file(file) : settingsUri, diagnostics] satisfies [Uri, Diagnostic[]];
  }

  const redraw = () =>
    void inTurn(async () => {
      const isLive = server.state.value.kind === 'running';
      const faults = (isLive && server.status.value?.ownTools.faults) || [];
      const files = [...new Set(faults.map(({ file }) => file))];
      const entries = await Promise.all(files.map((file) => diagnose(file, faults)));
      collection.clear();
      collection.set(entries);
    });

  function notice({ uri }: { uri: Uri }): void {
    if (!isUserSettings(uri)) return;
    settingsUri = uri;
    redraw();
  }
  for (const document of workspace.textDocuments) notice(document);

  return Disposable.from(
    collection,
    server.status.onChange(redraw),
    server.state.onChange(redraw),
    workspace.onDidOpenTextDocument(notice),
    workspace.onDidSaveTextDocument(notice),
  );
}

function diagnosticOf(range: Range, { message }: ToolFault): Diagnostic {
  return Object.assign(new Diagnostic(range, oneLine(message, 1000)), { source: PRODUCT.title });
}
