import { codeBlock, codeSpan, languageOf, verbatim } from './code.ts';
import { Flow } from './flow.ts';
import { dataTable, pipeTable } from './table.ts';
import { type Element, isElement, type Node, parseHtml } from './tree.ts';

/** What an element inherits from those around it. */
interface Scope {
  base: string | undefined;
  /** Counts text that the page did not pay for with its own size, and throws past a limit. */
  spend: (characters: number) => void;
  indents: number;
  language: string;
  inLink: boolean;
  inCell: boolean;
  /** Emphasis is left out here. */
  plain: boolean;
}

type Rule = (element: Element, flow: Flow, scope: Scope) => void;

const MAX_INDENTS = 12;
const MAX_BASE_LENGTH = 2000;
const SPACES = /[\t\n\f ]{2,}|[\t\n\f]/g;
const PERMALINK = /^[\s\u200b#¶§🔗]*$/u;

/**
 * All the text of a page, navigation included: guessing at the main content loses some pages whole.
 * It is written to be read by a model, so only what would change the structure is escaped.
 */
export function toMarkdown(html: string, url?: string): string {
  const { root, base = '' } = parseHtml(html);
  let allowance = 2 ** 20 + 8 * html.length;
  const spend = (characters: number) => {
    allowance -= characters;
    if (allowance < 0) throw new Error('it would be many times longer as Markdown');
  };
  // The base is parsed again for every link.
  const stated = base.length <= MAX_BASE_LENGTH ? URL.parse(base, url)?.href : undefined;
  const scope = {
    base: stated ?? url,
    spend,
    indents: 0,
    language: '',
    inLink: false,
    inCell: false,
    plain: false,
  };
  return flowOf(root.children, scope).finish().join('\n\n');
}

function render(nodes: Node[], flow: Flow, scope: Scope): void {
  for (const node of nodes) {
    if (isElement(node)) (RULES.get(node.name) ?? inline)(node, flow, scope);
    else flow.write(node.replace(SPACES, ' '));
  }
}

function flowOf(nodes: Node[], scope: Scope): Flow {
  const flow = new Flow();
  render(nodes, flow, scope);
  return flow;
}

function oneLine({ children }: Element, scope: Scope, separator: string): string {
  return flowOf(children, scope).finish().join('\n').replaceAll(/\n+/g, separator);
}

/** Writes `mark(text)`, with the spaces at the edges of the text moved outside the marks. */
function writeMarked(flow: Flow, text: string, mark: (trimmed: string) => string): void {
  const trimmed = text.trim();
  const start = text.length - text.trimStart().length;
  flow.write(text.slice(0, start));
  if (trimmed) flow.write(mark(trimmed) + text.slice(start + trimmed.length));
}

const inline: Rule = ({ children }, flow, scope) => render(children, flow, scope);

/** Controls and labels stand apart on a page even with no space between their tags. */
const spaced: Rule = (element, flow, scope) => {
  flow.write(' ');
  inline(element, flow, scope);
  flow.write(' ');
};

const block: Rule = (element, flow, scope) => {
  const language = languageOf(element);
  flow.block();
  inline(element, flow, language === undefined ? scope : { ...scope, language });
  flow.block();
};

function marked(mark: (text: string) => string, isEmphasis = false): Rule {
  return (element, flow, scope) => {
    if (isEmphasis && scope.plain) return inline(element, flow, scope);
    const inner = flowOf(element.children, { ...scope, plain: true });
    const text = inner.asInline();
    if (text !== undefined) writeMarked(flow, text, mark);
    else for (const each of inner.finish()) flow.block(each);
  };
}

/** Stars around stars, as in `**kwargs`, would change what the text says. */
const emphasis = (stars: string) =>
  marked((text) => (text.includes('*') ? text : `${stars}${text}${stars}`), true);

const raised = (sign: string) =>
  marked((text) => (/^(\w+|\[[^]*)$/.test(text) ? `${sign}${text}` : `${sign}(${text})`));

/** MathML gives a formula's parts by position. Run together, a half would read as 12. */
function formula(write: (...parts: string[]) => string): Rule {
  return ({ children }, flow, scope) => {
    const parts = children.filter(isElement).map((part) => {
      const text = flowOf([part], scope).finish().join(' ');
      return /^(.|[\d.]+|\p{L}+)$/u.test(text) ? text : `(${text})`;
    });
    flow.write(write(...parts));
  };
}

const heading: Rule = (element, flow, scope) => {
  const title = oneLine(element, { ...scope, plain: true }, ' ');
  const marks = scope.inCell ? '' : `${'#'.repeat(Number(element.name[1]))} `;
  flow.block(title && marks + title);
};

const code: Rule = (element, flow, scope) => {
  const wrapsBlock = element.children.some((node) => isElement(node) && node.name === 'pre');
  if (wrapsBlock) inline(element, flow, scope);
  else writeMarked(flow, verbatim(element).replace(SPACES, ' '), codeSpan);
};

const preformatted: Rule = (element, flow, scope) => {
  if (!scope.inCell) return flow.block(codeBlock(element, scope.language));
  const lines = verbatim(element).split('\n');
  flow.block(lines.flatMap((line) => (line.trim() ? codeSpan(line) : [])).join('\n'));
};

/** Undefined for an address that leads nowhere a reader could go, such as a script or inline data. */
function addressOf(reference: string | undefined, scope: Scope): string | undefined {
  if (reference === undefined || reference === '#') return undefined;
  const samePage = reference.startsWith('#');
  const address = samePage ? reference : (URL.parse(reference, scope.base)?.href ?? reference);
  if (/^(javascript|data|blob|vbscript):/.test(address)) return undefined;
  scope.spend(address.length);
  if (!/[\s()]/.test(address)) return address;
  return address.replaceAll(/[\s()]/g, (found) => ({ '(': '%28', ')': '%29' })[found] ?? '%20');
}

function label(text: string): string {
  if (!/[[\]\n]/.test(text)) return text;
  // Brackets in pairs, as in a footnote mark or a linked image, cannot end the label early.
  const paired = !/[[\]]/.test(text.replaceAll(/\[[^[\]]*\]/g, ''));
  return (paired ? text : text.replaceAll(/[[\]]/g, '\\$&')).replaceAll('\n', ' ');
}

const link: Rule = (element, flow, scope) => {
  const { href, title, 'aria-label': name = title } = element.attributes;
  const address = scope.inLink ? undefined : addressOf(href, scope);
  if (!address) return inline(element, flow, scope);
  const inner = flowOf(element.children, { ...scope, inLink: true });
  const mark = (text: string) => (text === address ? `<${text}>` : `[${label(text)}](${address})`);

  const text = inner.asInline();
  if (text !== undefined) {
    if (address.startsWith('#') && PERMALINK.test(text))
      return flow.write(text.replaceAll(/\S/g, ''));
    return writeMarked(flow, text.trim() ? text : (name ?? text).replace(SPACES, ' '), mark);
  }
  // A card: its first line carries the link.
  const [first = '', ...rest] = inner.finish();
  const [, hashes = '', line] = /^(#+ )?(.*)$/.exec(first) ?? [];
  const blocks = line ? [hashes + mark(line), ...rest] : [first, ...rest, mark(address)];
  for (const each of blocks) flow.block(each);
};

const image: Rule = ({ attributes }, flow, scope) => {
  const alt = label((attributes.alt ?? '').replace(SPACES, ' ').trim());
  // An empty alt is how a page says that an image is decoration.
  if (!alt && attributes.alt !== undefined) return;
  const address = addressOf(attributes['data-src'] ?? attributes.src, scope);
  flow.write(address ? `![${alt}](${address})` : alt);
};

const frame: Rule = ({ attributes }, flow, scope) => {
  const address = addressOf(attributes.src, scope);
  if (address) flow.block(`[${label(attributes.title ?? 'frame')}](${address})`);
};

const input: Rule = ({ attributes: { type = 'text', checked, value, placeholder } }, flow) => {
  if (/^(checkbox|radio)$/i.test(type)) return flow.write(checked === undefined ? '[ ] ' : '[x] ');
  if (/^(hidden|password)$/i.test(type)) return;
  flow.write(` ${value || placeholder || ''} `.replace(SPACES, ' '));
};

/** The content with `first` before its first line and `others` before the rest. */
function indented(nodes: Node[], scope: Scope, first: string, others: string): string {
  const blocks = flowOf(nodes, { ...scope, indents: scope.indents + 1 }).finish();
  // A list inside an item follows it with no gap.
  const text = blocks.reduce(
    (all, next) => all + (/^(-|1\.) /.test(next) ? '\n' : '\n\n') + next,
    '',
  );
  if (!text || scope.indents >= MAX_INDENTS) return text.trimStart();
  const lines = text.trimStart().split('\n');
  scope.spend(lines.length * others.length);
  const prefixed = (line: string) => (line ? others + line : others.trimEnd());
  return lines.map((line, index) => (index === 0 ? first + line : prefixed(line))).join('\n');
}

const list: Rule = ({ name, attributes, children }, flow, scope) => {
  let number = Number.parseInt(attributes.start ?? '1', 10) || 0;
  const items: string[] = [];
  let strays: Node[] = [];
  const endStrays = () => {
    const indent = items.some(Boolean) ? '  ' : '';
    items.push(indented(strays, scope, indent, indent));
    strays = [];
  };
  for (const node of children) {
    if (isElement(node) && node.name === 'li') {
      if (strays.length > 0) endStrays();
      number = Number.parseInt(node.attributes.value ?? '', 10) || number;
      const marker = name === 'ol' ? `${number++}. ` : '- ';
      items.push(indented(node.children, scope, marker, ' '.repeat(marker.length)));
    } else if (strays.length > 0 || isElement(node) || node.trim()) strays.push(node);
  }
  if (strays.length > 0) endStrays();
  flow.block(items.filter(Boolean).join('\n'));
};

function prefixed(first: string, others: string): Rule {
  return ({ children }, flow, scope) => flow.block(indented(children, scope, first, others));
}

const term: Rule = (element, flow, scope) => block(element, flow, { ...scope, plain: true });

const table: Rule = (element, flow, scope) => {
  const parts = dataTable(element);
  if (!parts) return block(element, flow, scope);
  block({ ...element, children: parts.outside }, flow, scope);
  const inCell = { ...scope, inCell: true };
  flow.block(pipeTable(parts.rows, (cell) => oneLine(cell, inCell, '<br>'), scope.spend));
};

const BLOCKS =
  'address article aside body caption center details dialog div dl fieldset figcaption figure ' +
  'footer form head header hgroup legend main nav noscript p search section summary td th tr';

const RULES = new Map(
  Object.entries<Rule>({
    [BLOCKS]: block,
    'button label option select textarea text title mtd': spaced,
    'h1 h2 h3 h4 h5 h6': heading,
    'b strong': emphasis('**'),
    'i em': emphasis('*'),
    'del s strike': marked((text) => `~~${text}~~`),
    'code kbd samp tt': code,
    'pre xmp listing': preformatted,
    'ul ol menu': list,
    'frame iframe': frame,
    sup: raised('^'),
    sub: raised('_'),
    'msup mover': formula((...parts) => parts.join('^')),
    'msub munder': formula((...parts) => parts.join('_')),
    'msubsup munderover': formula((base = '', ...limits) => `${base}_${limits.join('^')} `),
    mfrac: formula((...parts) => `(${parts.join('/')})`),
    mroot: formula((...parts) => `root(${parts.join(', ')})`),
    msqrt: marked((text) => `√(${text})`),
    q: marked((text) => `"${text}"`),
    a: link,
    img: image,
    input,
    table,
    li: prefixed('- ', '  '),
    dt: term,
    dd: prefixed(': ', '  '),
    blockquote: prefixed('> ', '> '),
    br: (_, flow) => flow.write('\n'),
    hr: (_, flow) => flow.block('---'),
  }).flatMap(([names, rule]) => names.split(' ').map((name) => [name, rule] as const)),
);
