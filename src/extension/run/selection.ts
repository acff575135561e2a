import { Disposable, Range, window } from 'vscode';
import { contextKey } from '../context-key.ts';

/** Enough to tell by. The rest may be megabytes, and a selection changes with each key. */
const PEEKED = 200;
const REQUEST_START = /^\s*(```\w*\s+)?([$%>] +|[<"'`])?(curl(\.exe)?\s|https?:\/\/)/i;

export function selectedText(): string {
  const editor = window.activeTextEditor;
  return editor?.document.getText(editor.selection).trim() ?? '';
}

/** Puts the command in the editor's context menu only while the selection looks like a request. */
export function followSelection(): Disposable {
  const offer = contextKey('requestSelected');
  const update = () => offer(REQUEST_START.test(startOfSelection()));
  update();
  return Disposable.from(
    window.onDidChangeTextEditorSelection(update),
    window.onDidChangeActiveTextEditor(update),
  );
}

function startOfSelection(): string {
  const editor = window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) return '';
  const { document, selection } = editor;
  const limit = document.positionAt(document.offsetAt(selection.start) + PEEKED);
  return document.getText(selection.intersection(new Range(selection.start, limit)));
}
