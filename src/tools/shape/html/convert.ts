import { type ShapeContext, type Text, textOf } from '../text.ts';
import { offload } from '../worker/offload.ts';
import { toMarkdown } from './markdown.ts';

const MAX_MB = 16;
/** A page of this size takes some milliseconds, so a worker would only add to it. */
const INLINE_BYTES = 256 * 1024;
const INLINE_TAGS = 12_000;

/** The page as Markdown, with links resolved against `url`. Rejects with the reason if it cannot be. */
export async function htmlToMarkdown(html: Text, url: string | undefined, context: ShapeContext) {
  if (html.size > MAX_MB * 2 ** 20) throw new Error(`it is over ${MAX_MB} MB`);
  if (html.size <= INLINE_BYTES && html.bytes.length === html.size && hasFewTags(html.bytes)) {
    return textOf(toMarkdown(html.bytes.toString(), url));
  }
  return textOf((await offload({ type: 'markdown', url }, html, context)) ?? '');
}

function hasFewTags(html: Buffer): boolean {
  let tags = 0;
  for (let at = 0; at < html.length; at++) if (html[at] === 0x3c) tags++;
  return tags <= INLINE_TAGS;
}
