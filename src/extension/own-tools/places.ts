import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { Range, workspace } from 'vscode';
import { positionIn } from '../../config/jsonc.ts';
import { inert, oneLine } from '../../contract/text.ts';
import type { Place } from '../../schema/json-schema.ts';
import { SECTION } from '../settings/catalog.ts';

/** A file, as a label names it. */
export const nameOf = (path: string) => inert(oneLine(workspace.asRelativePath(path)));

/** From a position, which counts from 1, to the end of its line. */
export function restOfLine(text: string, { line = 1, column = 1 }): Range {
  const end = text.split(/\r\n?|\n/, line)[line - 1]?.trimEnd().length ?? 0;
  return new Range(line - 1, column - 1, line - 1, Math.max(column, end));
}

/** Where a place of config.json is in the editor's settings.json, or the nearest that holds it. */
export function rangeInSettings(text: string, [setting, ...inner]: Place): Range | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  for (let depth = inner.length; root && depth >= 0; depth--) {
    const node = findNodeAtLocation(root, [`${SECTION}.${setting}`, ...inner.slice(0, depth)]);
    const start = node?.parent?.type === 'property' ? node.parent : node;
    if (start) return restOfLine(text, positionIn(text, start.offset));
  }
  return undefined;
}
