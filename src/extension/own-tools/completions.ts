import { readFileSync } from 'node:fs';
import {
  CompletionItem,
  CompletionItemKind,
  extensions,
  type Position,
  SnippetString,
  type TextDocument,
} from 'vscode';
import { type Suggestion, suggest } from '../../authoring/completion.ts';
import type { Schema } from '../../schema/json-schema.ts';
import type { Parts } from './parts.ts';

const KINDS = {
  key: CompletionItemKind.Property,
  value: CompletionItemKind.Value,
  slot: CompletionItemKind.Variable,
};
const AFTER_KEY = { map: ':\n\t', list: ':\n\t- ', choice: ': ' };

let schema: Schema | undefined;

export function completions(parts: Parts, document: TextDocument, position: Position) {
  const { context, server, settings } = parts;
  schema ??= JSON.parse(
    readFileSync(context.asAbsolutePath('media/tools.schema.json'), 'utf8'),
  ) as Schema;
  const config = settings.published.value?.config;
  const names = {
    secret: Object.keys(config?.secrets ?? {}),
    database: Object.keys(config?.databases ?? {}),
    tool: (server.status.value?.tools ?? [])
      .map(({ name }) => name)
      .filter((name) => name !== 'workflow'),
  };
  const found = suggest(schema, document.getText(), document.offsetAt(position), names);
  // Red Hat's YAML extension offers the schema's words too, in the files that the manifest names.
  const isCovered =
    extensions.getExtension('redhat.vscode-yaml') && /\.toolgate[/.]/.test(document.uri.path);
  const ours = new Set(Object.values(names).flat());
  const line = document.lineAt(position).text;
  const [before, after] = [line.slice(0, position.character), line.slice(position.character)];
  return found
    .filter(
      ({ kind, label }) => !isCovered || kind === 'slot' || (kind === 'value' && ours.has(label)),
    )
    .map((suggestion) => itemOf(suggestion, before, after));
}

function itemOf(suggestion: Suggestion, before: string, after: string): CompletionItem {
  const { kind, label, description, holds, required } = suggestion;
  const item = new CompletionItem(label, KINDS[kind]);
  item.documentation = description;
  item.sortText = `${required ? 0 : 1}${label}`;
  if (required) item.detail = 'required';
  if (kind === 'slot' && !/^[\w\s.-]*\}/.test(after)) item.insertText = `${label}}}`;
  if (kind === 'value' && before.endsWith(':')) item.insertText = ` ${label}`;
  if (kind === 'key' && !/^[\w-]*\s*:/.test(after)) {
    const startsLine = /^\s*[\w-]*$/.test(before);
    // After a dash, the editor's own indentation stops short of the key.
    const tail = holds && startsLine ? AFTER_KEY[holds] : ': ';
    item.insertText = new SnippetString().appendText(label + tail);
    if (holds) item.command = { command: 'editor.action.triggerSuggest', title: 'Suggest' };
  }
  return item;
}
