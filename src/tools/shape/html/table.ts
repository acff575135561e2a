import { contains, type Element, isElement, type Node } from './tree.ts';

const MAX_SPAN = 100;

interface Parts {
  rows: Element[][];
  /** The caption, and whatever else stands outside the cells. */
  outside: Node[];
}

/** Undefined for a table that lays a page out: a row of Markdown could not hold its cells. */
export function dataTable(table: Element): Parts | undefined {
  if (table.attributes.role === 'presentation') return undefined;
  if (contains(table, ({ name }) => /^(table|h[1-3])$/.test(name))) return undefined;
  const has = (wanted: string) => contains(table, ({ name }) => name === wanted);
  if (has('pre') && !has('th')) return undefined;

  const parts: Parts = { rows: [], outside: [] };
  const sort = (node: Node) => {
    if (!isElement(node)) return void parts.outside.push(node);
    if (node.name === 'tr') parts.rows.push([]);
    if (node.name === 'td' || node.name === 'th') {
      if (parts.rows.length === 0) parts.rows.push([]);
      parts.rows.at(-1)?.push(node);
    } else if (/^(tr|thead|tbody|tfoot|form)$/.test(node.name)) node.children.forEach(sort);
    else parts.outside.push(node);
  };
  table.children.forEach(sort);
  parts.rows = parts.rows.filter((row) => row.length > 0);
  const hasColumns = parts.rows.some((row) => row.length > 1);
  return hasColumns || (has('th') && !has('pre')) ? parts : undefined;
}

/** A cell that spans is followed by empty ones, so that every value stays under its heading. */
export function pipeTable(
  rows: Element[][],
  textOf: (cell: Element) => string,
  spend: (characters: number) => void,
): string {
  /** For each column, the first row that no cell from above reaches. */
  const freeFrom: number[] = [];
  const grid = rows.map((row, index) => {
    const cells: string[] = [];
    for (const cell of row) {
      while ((freeFrom[cells.length] ?? 0) > index) cells.push('');
      const { colspan, rowspan } = cell.attributes;
      for (let column = 0; column < span(colspan, MAX_SPAN); column++) {
        freeFrom[cells.length] = index + span(rowspan, rows.length);
        cells.push(column === 0 ? textOf(cell).replaceAll('|', '\\|') : '');
      }
    }
    spend(3 * cells.length);
    return cells;
  });

  const [first = [], ...rest] = grid;
  const heading = Array.from(freeFrom, (_, column) => first[column] ?? '');
  const lines = [heading, heading.map(() => '---'), ...rest];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function span(attribute: string | undefined, most: number): number {
  return Math.min(Math.max(Number.parseInt(attribute ?? '', 10) || 1, 1), most);
}
