import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import type { Content } from '../tool.ts';
import { decode } from './decode.ts';
import type { Query } from './json/query.ts';
import { hasMarkup, mediaOf } from './media.ts';
import { characterStart } from './page.ts';
import { notes, type Shown, showSelection, showText, showUnselected, type View } from './show.ts';
import type { ShapeContext, Text } from './text.ts';

const loadConvert = lazy(() => import('./html/convert.ts'));

/** As base64 this is 5 MB, the most that model APIs commonly take. */
const MAX_IMAGE_BYTES = 3_750_000;

export interface ContentOptions {
  room: number;
  /** A Content-Type, if the bytes came with one. */
  type?: string;
  /** What the links in a page are relative to. */
  url?: string;
  /** Leaves HTML as it is. */
  raw?: boolean;
  select?: Query;
  /** A reason not to apply `select`, as a clause. */
  unselectable?: string;
  /** The bytes are only a part of what they came from. */
  partial?: boolean;
}

/** Bytes of any kind, as a model is best shown them. */
export async function showContent(
  content: Text,
  options: ContentOptions,
  context: ShapeContext,
): Promise<Shown & { image?: Content }> {
  const { room, select } = options;
  const media = mediaOf(content.bytes, options.type);
  if (media.kind !== 'text') return showBinary(content, media, options);

  let text = await decode(content, media, context);
  const { syntax } = media;
  const view: View = {
    room,
    syntax: syntax === 'json' || syntax === 'markdown' ? syntax : undefined,
  };
  if (!isUtf8(text.bytes.subarray(0, characterStart(text.bytes, text.bytes.length - 1)))) {
    view.note = 'Bytes that are not UTF-8 show as \ufffd, since no other charset is named.';
  }
  if (syntax === 'html' && !options.raw && hasMarkup(text.bytes)) {
    try {
      text = await (await loadConvert()).htmlToMarkdown(text, options.url, context);
      view.syntax = 'markdown';
      if (text.size === 0) view.note = 'The page shows no text. format "raw" gives its HTML.';
    } catch (error) {
      view.note = notes(view.note, `body is HTML, not Markdown: ${messageOf(error)}.`);
    }
  }

  if (!select) return showText(text, view, context);
  const why = options.unselectable ?? (view.syntax === 'markdown' ? 'it is not JSON' : undefined);
  if (why) return showUnselected(text, why, view, context);
  return showSelection(text, select, view, context);
}

function showBinary(
  { bytes, size }: Text,
  { kind, type }: { kind: 'image' | 'binary'; type: string },
  { partial, select }: ContentOptions,
) {
  const note = select && 'select was not applied: the content is not JSON.';
  const described = (what: string) => ({
    body: `[${type}, ${size} bytes: ${what}]`,
    truncated: false,
    size,
    note,
  });
  if (kind === 'binary') return described('binary, not shown');
  if (size > MAX_IMAGE_BYTES) return described(`not shown, being over ${MAX_IMAGE_BYTES} bytes`);
  // A model's API refuses a whole conversation for one broken image.
  if (partial || bytes.length < size) return described('not shown, being incomplete');
  const image: Content = { type: 'image', mimeType: type, data: bytes.toString('base64') };
  return { ...described('attached as an image'), image };
}
