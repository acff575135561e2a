import {
  createScanner,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { parseJson } from '../../../schema/coerce.ts';
import { isRecord } from '../../../schema/json-schema.ts';
import { cut, type Format, lineBreakOf, lineEnd, lineStart, type Path, splice } from './format.ts';

/** JSON with comments. The library's own `modify` reformats neighbours and drops their comments. */
export const jsonc: Format = {
  parse(text) {
    // Claude Code's file is plain JSON of many megabytes, for which this is ten times as fast.
    const plain = parseJson(text);
    if (isRecord(plain)) return plain;
    const root = treeOf(text);
    // The copy has ordinary prototypes, so that the results of both ways can be compared.
    return root ? structuredClone(getNodeValue(root) as Record<string, unknown>) : {};
  },
  set,
  remove,
};

/** Undefined if the text is empty, or only comments. */
function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split(/\r\n?|\n/).length;
    const cause = printParseErrorCode(first.error).replaceAll(/\B(?=[A-Z])/g, ' ');
    throw new Error(`it is not valid JSON (line ${line}: ${cause.toLowerCase()})`);
  }
  if (root && root.type !== 'object') throw new Error('it is not a JSON object');
  return root;
}

const endOf = (node: Node) => node.offset + node.length;

/** As much of the path as exists. Of two members with one name, the last is the one that counts. */
function descend(node: Node, path: Path): { node: Node; rest: Path } {
  const member = node.children?.findLast(({ children }) => children?.[0]?.value === path[0]);
  const value = path.length > 0 && member?.children?.[1];
  return value ? descend(value, path.slice(1)) : { node, rest: path };
}

function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? '';
}

/** A file may mix line breaks, so the one to use is that of the place being edited. */
function layoutOf(text: string, root: Node, edited: Node) {
  const lastLine = text.slice(0, endOf(edited) - 1).trimEnd().length;
  const lineBreak = lineBreakOf(text.slice(lastLine) + text);
  const step = indentAt(text, root.children?.[0]?.offset ?? 0) || '  ';
  const print = (value: unknown, indent: string) =>
    JSON.stringify(value, null, step).replaceAll('\n', lineBreak + indent);
  return { lineBreak, step, print };
}

function set(text: string, path: Path, value: unknown): string {
  const root = treeOf(text);
  if (!root) {
    const lineBreak = lineBreakOf(text);
    return set(`${text}${/[^\r\n]$/.test(text) ? lineBreak : ''}{}${lineBreak}`, path, value);
  }
  const { node, rest } = descend(root, path);
  const { lineBreak, step, print } = layoutOf(text, root, node);
  const outer = indentAt(text, node.offset);
  const [key, ...inner] = rest;
  if (key === undefined) return splice(text, node.offset, endOf(node), print(value, outer));

  const nested = inner.reduceRight((held, name) => ({ [name]: held }), value);
  const last = node.children?.at(-1);
  const close = endOf(node) - 1;
  // After any comment, which so stays with the line that it is about.
  const at = text.slice(0, close).trimEnd().length;
  const closesOnItsLine = lineStart(text, close) <= at;
  const end = closesOnItsLine ? at : lineEnd(text, at);

  let member: string;
  if (last && closesOnItsLine) {
    member = `${JSON.stringify(key)}:${JSON.stringify(nested)}`;
  } else {
    const startsLine = last && !text.slice(lineStart(text, last.offset), last.offset).trim();
    const indent = startsLine ? indentAt(text, last.offset) : outer + step;
    member = `${lineBreak}${indent}${JSON.stringify(key)}: ${print(nested, indent)}`;
  }
  if (!last) return splice(text, end, end, closesOnItsLine ? member + lineBreak + outer : member);
  if (commaAfter(text, last) !== undefined) return splice(text, end, end, `${member},`);
  return splice(splice(text, end, end, member), endOf(last), endOf(last), ',');
}

function remove(text: string, path: Path): string {
  const root = treeOf(text);
  const found = root && descend(root, path);
  const member = found?.rest.length === 0 ? found.node.parent : undefined;
  // Again, since a member of the same name may have been hidden by this one.
  return member?.parent ? remove(without(text, member.parent, member), path) : text;
}

function without(text: string, object: Node, member: Node): string {
  const own = commaAfter(text, member);
  const rest = own === undefined ? text : cut(text, own, own + 1);
  const edited = cut(rest, member.offset, endOf(member));
  const previous = object.children?.at(-2);
  if (previous) {
    const dangling = own === undefined ? commaAfter(text, previous) : undefined;
    return dangling === undefined ? edited : splice(edited, dangling, dangling + 1);
  }
  return edited.slice(0, object.offset) + edited.slice(object.offset).replace(/^\{\s*\}/, '{}');
}
