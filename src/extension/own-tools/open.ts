import { commands, Selection, TextEditorRevealType, Uri, window } from 'vscode';
import { parseToolFile } from '../../authoring/document.ts';
import { positionIn } from '../../config/jsonc.ts';
import type { Definition } from './parts.ts';
import { rangeInSettings, restOfLine } from './places.ts';

export async function openDefinition(definition: Definition): Promise<void> {
  if (definition.file) await window.showTextDocument(Uri.file(definition.file));
  else await commands.executeCommand('workbench.action.openApplicationSettingsJson');
  const editor = window.activeTextEditor;
  const range = editor && rangeOf(editor.document.getText(), definition);
  if (!editor || !range) return;
  editor.selection = new Selection(range.start, range.start);
  editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
}

function rangeOf(text: string, { file, tool, line, column, place }: Definition) {
  if (!file) return rangeInSettings(text, place ?? ['ownTools', tool ?? '']);
  if (line) return restOfLine(text, { line, column });
  const document = tool ? parseToolFile(file, text) : undefined;
  if (!tool || !document || 'fault' in document) return undefined;
  return restOfLine(text, positionIn(text, document.offsetOf(['tools', tool])));
}
