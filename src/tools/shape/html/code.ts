import { type Element, isElement, type Node } from './tree.ts';

/** Prism and most Markdown renderers, Sphinx and GitHub, and MDN. */
const LANGUAGE = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#-]{1,30})/;
const NO_LANGUAGE = /^(default|none|text|plain|plaintext)$/;
const LINE_ELEMENTS = new Set(['div', 'p', 'li', 'tr']);

export function languageOf({ attributes }: Element): string | undefined {
  const named = LANGUAGE.exec(attributes.class ?? '')?.[1];
  const stated = /^[\w+#-]{1,30}$/.exec(
    attributes['data-language'] ?? attributes['data-lang'] ?? '',
  );
  return (named ?? stated?.[0])?.replace(NO_LANGUAGE, '');
}

/** The text of an element with its spacing kept. Some highlighters make each line an element. */
export function verbatim(element: Element): string {
  const parts: string[] = [];
  const endLine = () => parts.at(-1)?.endsWith('\n') === false && parts.push('\n');
  const add = (node: Node) => {
    if (!isElement(node)) return void parts.push(node);
    if (node.name === 'br') parts.push('\n');
    const isLine = LINE_ELEMENTS.has(node.name);
    if (isLine) endLine();
    for (const child of node.children) add(child);
    if (isLine) endLine();
  };
  element.children.forEach(add);
  return parts.join('');
}

export function codeBlock(pre: Element, outerLanguage: string): string {
  const code = verbatim(pre).replace(/^\n/, '').trimEnd();
  const inner = pre.children.filter(isElement).find(({ name }) => name === 'code');
  const language = (inner && languageOf(inner)) ?? languageOf(pre) ?? outerLanguage;
  const fence = backticksAround(code, 3);
  return code && `${fence}${language}\n${code}\n${fence}`;
}

export function codeSpan(code: string): string {
  if (!code.includes('`')) return `\`${code}\``;
  const ticks = backticksAround(code, 1);
  return `${ticks} ${code} ${ticks}`;
}

function backticksAround(code: string, least: number): string {
  const runs: string[] = code.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), least));
}
