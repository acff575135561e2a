import { type Handler, Parser } from 'htmlparser2';

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Node[];
}

export type Node = Element | string;

/** The content of deeper elements is moved up to this depth. That keeps recursion safe. */
const MAX_TREE_DEPTH = 256;
/** The parser takes time in proportion to the depth, for every tag. */
const MAX_OPEN_ELEMENTS = 2000;
const MAX_LEFT_OPEN = 32;
const MAX_ELEMENTS = 500_000;

const XHTML = /^\s*<\?xml|<html[^<>]*\sxmlns=/;
const UNSEEN = new Set(['script', 'style', 'template', 'noembed', 'datalist', 'annotation']);
/** Highlighters put line numbers among the code. */
const LINE_NUMBERS = /(^|\s)(linenos?|linenodiv|rouge-gutter|line-numbers-rows)(\s|$)/;

const TABLE_PARTS = ['table', 'thead', 'tbody', 'tfoot'];
/** The parents of elements whose start tag ends the one before, whatever is still open inside it. */
const PARENTS = new Map([
  ['li', ['ul', 'ol', 'menu', 'td', 'th']],
  ['dt', ['dl', 'td', 'th']],
  ['dd', ['dl', 'td', 'th']],
  ['td', ['tr', ...TABLE_PARTS]],
  ['th', ['tr', ...TABLE_PARTS]],
  ['tr', TABLE_PARTS],
]);

/** Where the content of an open tag goes. Undefined if it is left out. */
type Place = { element: Element; depth: number } | undefined;

/** The elements that can show text, and the address in the page's base tag. */
export function parseHtml(html: string): { root: Element; base?: string } {
  const root: Element = { name: 'body', attributes: {}, children: [] };
  const open: Place[] = [{ element: root, depth: 0 }];
  let base: string | undefined;
  let elements = 0;

  // In XHTML `<script src="a.js"/>` is a whole element. In HTML it would swallow the page.
  const isXhtml = XHTML.test(html.slice(0, 1024));
  const handler: Partial<Handler> = {
    onopentag(name, attributes) {
      if (open.length > MAX_OPEN_ELEMENTS) {
        throw new Error(`it nests over ${MAX_OPEN_ELEMENTS} elements deep`);
      }
      if (++elements > MAX_ELEMENTS) throw new Error(`it has over ${MAX_ELEMENTS} elements`);
      if (name === 'base') base ??= attributes.href;
      endSibling(open, name);
      const parent = open.at(-1);
      if (!parent || isUnseen(name, attributes)) return void open.push(undefined);
      // Most tags of highlighted code are spans, and Markdown has nothing to show for one.
      if (name === 'span') return void open.push(parent);
      const element = { name, attributes, children: [] };
      parent.element.children.push(element);
      open.push(parent.depth < MAX_TREE_DEPTH ? { element, depth: parent.depth + 1 } : parent);
    },
    ontext(text) {
      open.at(-1)?.element.children.push(text);
    },
    onclosetag() {
      if (open.length > 1) open.pop();
    },
  };
  new Parser(handler, { recognizeSelfClosing: isXhtml, recognizeCDATA: isXhtml }).end(
    html.replaceAll(/\r\n?/g, '\n'),
  );
  return { root, base };
}

/** In `<li><p>a<li>b` the parser looks only at the `p`, and would put one item inside the other. */
function endSibling(open: Place[], name: string): void {
  const parents = PARENTS.get(name);
  if (!parents) return;
  let hasSibling = false;
  for (let at = open.length - 1; at >= Math.max(0, open.length - MAX_LEFT_OPEN); at--) {
    const place = open[at];
    if (!place) return;
    if (parents.includes(place.element.name)) {
      if (hasSibling) open.fill(place, at + 1);
      return;
    }
    hasSibling ||= PARENTS.has(place.element.name);
  }
}

function isUnseen(name: string, attributes: Element['attributes']): boolean {
  if (UNSEEN.has(name)) return attributes.shadowrootmode === undefined;
  return name !== 'pre' && name !== 'code' && LINE_NUMBERS.test(attributes.class ?? '');
}

export function isElement(node: Node): node is Element {
  return typeof node !== 'string';
}

export function contains(element: Element, test: (inner: Element) => boolean): boolean {
  return element.children.some((node) => isElement(node) && (test(node) || contains(node, test)));
}
