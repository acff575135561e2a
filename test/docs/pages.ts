import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import MarkdownIt from 'markdown-it';

export const ROOT = resolve(import.meta.dirname, '../..');

export const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);

/** What users read. */
export const MANUAL = ['README.md', ...pagesIn('docs')];

export const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

export const tokensOf = (page) => new MarkdownIt({ html: true }).parse(textOf(page), {});

/** A page's fenced blocks and `given` comments, in order, but for those marked `unchecked`. */
export function examplesIn(page) {
  return tokensOf(page).flatMap(({ type, info, content, map }, index, tokens) => {
    const place = `${page}:${map?.[0] + 1}`;
    const given = type === 'html_block' && /^<!-- given:(.*)-->/s.exec(content)?.[1];
    if (given) return { place, kind: 'given', text: given };
    const isMarked = /^<!-- unchecked: \w/.test(tokens[index - 1]?.content);
    const isCode = type === 'fence' || type === 'code_block';
    return isCode && !isMarked ? { place, kind: info, text: content } : [];
  });
}

/** Matches output as a page shows it: `…` is any text, and white space may differ. */
export function shownAs(text) {
  const escaped = text.trim().replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pattern = escaped.replaceAll(/\s*…\s*/g, '.*').replaceAll(/\s+/g, '\\s+');
  return new RegExp(`^\\s*${pattern}\\s*$`, 's');
}
