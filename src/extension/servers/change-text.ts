import type { Offered } from '../../contract/upstream.ts';
import { type Change, canonical } from '../../policy/pins.ts';

/** What takes no room, looks like a plain space, or moves other text. */
const HIDDEN = /(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800⟦⟧]/gu;
const WIDTH = 64;
/** The blank lines are for the quick pick, which lies over the top of the diff. */
const LEAD = '\n\n\n\nA model reads all of this. Hidden characters are spelt out.\n';

/** The text with nothing in it left invisible. */
export function inSight(text: string): string {
  const spelt = text.replace(HIDDEN, (character) => {
    const code = character.codePointAt(0)?.toString(16).toUpperCase() ?? '';
    return `⟦U+${code.padStart(4, '0')}⟧`;
  });
  // A long run of blanks would push what follows it out of sight.
  return spelt.replaceAll(/\s{25,}/g, (run) => `⟦${run.length} blanks⟧`);
}

export function wrapped(line: string, indent: string): string[] {
  const pieces = line.match(new RegExp(`.{1,${WIDTH}}(?: |$)|.{1,${WIDTH}}`, 'gu')) ?? [''];
  return pieces.map((piece, index) => (index > 0 ? indent : '') + piece);
}

/** The server's text is indented, so that it cannot pose as the heading of another tool. */
function definitionText(tool: Offered): string {
  const { name: _name, description, ...rest } = tool;
  const isText = typeof description === 'string';
  const prose = isText
    ? inSight(description)
        .split('\n')
        .flatMap((line) => wrapped(line, ''))
    : [];
  const json = canonical(isText ? rest : { description, ...rest }, 2)
    .split('\n')
    .flatMap((line) => {
      const indent = ' '.repeat(Math.min(20, line.search(/\S/)));
      return wrapped(indent + inSight(line.trimStart()), `${indent}    `);
    });
  return [...prose.map((line) => `  │ ${line}`), ...json.map((line) => `  ${line}`)].join('\n');
}

/** The two sides of the diff. Each has every heading, so that no tool is matched with another. */
export function changeTexts(changes: Change[]): { before: string; after: string } {
  const side = (which: 'before' | 'after') =>
    changes.map(({ name, standing, [which]: tool }) => {
      const title = `## ${inSight(name).replaceAll('\n', '⟦U+000A⟧')} (${standing})`;
      return [...wrapped(title, '   '), ...(tool ? [definitionText(tool)] : []), ''].join('\n');
    });
  return {
    before: [LEAD, ...side('before')].join('\n'),
    after: [LEAD, ...side('after')].join('\n'),
  };
}
