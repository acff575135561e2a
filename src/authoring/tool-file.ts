import { Document } from 'yaml';
import { oneLine } from '../contract/text.ts';
import type { Candidate } from './imported.ts';

/** The text of a tool file. In YAML, each tool's notes stand above it. */
export function renderToolFile(
  tools: Candidate[],
  source: string,
  format: 'json' | 'yaml',
): string {
  const value = {
    tools: Object.fromEntries(tools.map(({ name, definition }) => [name, definition])),
  };
  if (format === 'json') return `${JSON.stringify(value, null, 2)}\n`;

  const comment = (lines: string[]) => lines.map((line) => ` ${oneLine(line, 300)}`).join('\n');
  const document = new Document({}, { aliasDuplicateObjects: false });
  document.commentBefore = comment([`Imported from ${source}.`]);
  const entries = new Map(
    tools.map(({ name, notes, definition }, index) => {
      const key = document.createNode(name);
      if (notes.length > 0) key.commentBefore = comment(notes);
      key.spaceBefore = index > 0;
      return [key, definition];
    }),
  );
  document.set('tools', document.createNode(entries, { aliasDuplicateObjects: false }));
  return document.toString({ lineWidth: 100 });
}
