import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import { isRecord } from '../../../schema/json-schema.ts';
import { cut, type Format, lineBreakOf, lineEnd, type Path, splice } from './format.ts';

type Table = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

/** A table or a pair, under its full name. */
interface Named<Node> {
  path: Path;
  node: Node;
}

export const toml: Format = { parse: (text) => getStaticTOMLValue(treeOf(text)), set, remove };

function treeOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new Error(`it is not valid TOML (line ${error.lineNumber}: ${error.message})`);
  }
}

/** In the order of the text. */
function* partsOf(node: Table, path: Path): Generator<Named<Table | AST.TOMLKeyValue>> {
  yield { path, node };
  for (const child of node.body) {
    const name = [...path, ...getStaticTOMLValue(child.key)];
    if (child.type === 'TOMLTable') {
      yield* partsOf(child, name);
    } else {
      yield { path: name, node: child };
      if (child.value.type === 'TOMLInlineTable') yield* partsOf(child.value, name);
    }
  }
}

const startsWith = (path: Path, prefix: Path) => prefix.every((key, index) => path[index] === key);

const printKey = (path: Path) =>
  path.map((key) => (/^[\w-]+$/.test(key) ? key : print(key))).join('.');

const printPairs = (table: object) =>
  Object.entries(table).map(([key, value]) => `${printKey([key])} = ${print(value)}`);

function print(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(print).join(', ')}]`;
  if (isRecord(value)) return `{ ${printPairs(value).join(', ')} }`;
  // TOML escapes as JSON does, and DEL too.
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

function set(text: string, path: Path, value: unknown): string {
  const [top] = treeOf(text).body;
  let holder: Named<Table> = { path: [], node: top };
  for (const { path: name, node } of partsOf(top, [])) {
    if (!startsWith(path, name)) continue;
    if (node.type !== 'TOMLKeyValue') {
      if (name.length > holder.path.length) holder = { path: name, node };
    } else if (name.length === path.length) {
      return splice(text, ...node.value.range, print(value));
    }
  }

  const { node } = holder;
  const pair = `${printKey(path.slice(holder.path.length))} = ${print(value)}`;
  const last = node.body.findLast(({ type }) => type === 'TOMLKeyValue');
  if (node.type === 'TOMLInlineTable') {
    const at = last ? last.range[1] : node.range[0] + 1;
    return splice(text, at, at, last ? `, ${pair}` : pair);
  }

  const lineBreak = lineBreakOf(text);
  if (isRecord(value)) {
    const table = [`[${printKey(path)}]`, ...printPairs(value)].join(lineBreak);
    if (!text) return table + lineBreak;
    return text.endsWith('\n')
      ? text + lineBreak + table + lineBreak
      : text + lineBreak + lineBreak + table;
  }
  const anchor = last ?? (node.type === 'TOMLTable' && node.key);
  if (!anchor) return pair + lineBreak + text;
  const at = lineEnd(text, anchor.range[1]);
  return splice(text, at, at, lineBreak + pair);
}

/** One part at a time, since a table can be spread over the file. */
function remove(text: string, path: Path): string {
  const tree = treeOf(text);
  const part = [...partsOf(tree.body[0], [])].find((named) => startsWith(named.path, path));
  return part ? remove(without(text, tree, part.node), path) : text;
}

function without(text: string, { tokens }: AST.TOMLProgram, node: AST.TOMLNode): string {
  const [start, end] = node.range;
  if (node.parent?.type === 'TOMLInlineTable') {
    const next = tokens.find(({ range }) => range[0] >= end);
    const previous = tokens.findLast(({ range }) => range[1] <= start);
    if (next?.value === ',') return cut(splice(text, ...next.range), start, end);
    if (previous?.value !== ',') return cut(text, start, end);
    const gap = text.slice(previous.range[1], start);
    return splice(text, previous.range[0], end, gap.trim() ? gap : '');
  }
  // A table takes the blank line that sets it apart.
  const blank = node.type === 'TOMLTable' && /\n(\r?\n)$/.exec(text.slice(0, start))?.[1];
  return cut(text, start - (blank ? blank.length : 0), lineEnd(text, end));
}
