import type { Config } from '../../config/schema.ts';
import { messageOf } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import type { Query } from './json/query.ts';
import { characterStart, firstPage, MAX_CHARACTER_BYTES, weigh } from './page.ts';
import { keep, readRange, type ShapeContext, type Text, textOf } from './text.ts';

const loadSelect = lazy(() => import('./json/select.ts'));
const loadSketch = lazy(() => import('./json/sketch.ts'));
const loadOutline = lazy(() => import('./outline.ts'));

/** The fields that any tool's reply has for a text. read_result goes on from them. */
export interface Shown {
  body: string;
  /** `body` is only the start of the text. */
  truncated: boolean;
  handle?: string;
  next_offset?: number;
  size?: number;
  sketch?: string;
  outline?: string;
  /** Holds the JSON that a selection was made from. */
  source_handle?: string;
  note?: string;
}

export interface View {
  /** How many bytes all the fields may take. */
  room: number;
  /** Decides whether a long text comes with a sketch or an outline. */
  syntax?: 'json' | 'markdown';
  note?: string;
}

/** For the names of the fields, a handle and the numbers. */
const FIELD_BYTES = 160;
/** A sketch or an outline may take this share of a reply. */
const GUIDE_SHARE = 0.2;
/** After a miss the sketch is what helps, and a full page would be wasted. */
const MISS_ROOM = 6000;
const MORE = 'For more, call read_result with this handle and offset = next_offset';
const UNSELECTED = 'select was not applied';
const OTHER_WAYS = { json: ', or with select', markdown: ', or with section', plain: '' };

export function replyRoom(config: Config): number {
  return Math.floor(config.results.replyKilobytes * 1000);
}

/** Throws INVALID_ARGUMENTS for a bad JSONPath, so call it before anything has an effect. */
export async function parseSelect(path: string | undefined): Promise<Query | undefined> {
  return path?.trim() ? (await loadSelect()).parseQuery(path.trim()) : undefined;
}

/** The whole text if it fits. Otherwise its first page, a handle, and a guide to the rest. */
export async function showText(text: Text, view: View, context: ShapeContext): Promise<Shown> {
  const room = view.room - FIELD_BYTES;
  if (text.size <= room) {
    const { body, next_offset } = await pageOf(text, 0, room - weigh(view.note ?? ''), context);
    if (next_offset === undefined) return { body, truncated: false, note: view.note };
  }

  const more = `${MORE}${OTHER_WAYS[view.syntax ?? 'plain']}.`;
  // The work that gave this text has had its effect, so a full disk must not hide its outcome.
  const kept = await keep(text, context).then(
    (handle) => ({ handle, note: notes(view.note, more) }),
    (error) => ({ note: notes(view.note, `The rest could not be stored: ${messageOf(error)}.`) }),
  );
  const fields = { ...kept, ...(await guideTo(text, view, context)) };
  const page = await pageOf(text, 0, room - weigh(fields), context);
  return { ...page, truncated: page.next_offset !== undefined, size: text.size, ...fields };
}

/** What the query selects. If that cannot be had, the text itself with the reason. */
export async function showSelection(
  text: Text,
  query: Query,
  view: View,
  context: ShapeContext,
): Promise<Shown> {
  let selection: Buffer | undefined;
  try {
    selection = await (await loadSelect()).selectJson(text, query, context);
  } catch (error) {
    return showUnselected(text, messageOf(error), view, context);
  }
  if (!selection && query.singular) {
    const room = Math.min(view.room, MISS_ROOM);
    return showUnselected(text, 'it matches nothing', { ...view, room, syntax: 'json' }, context);
  }
  const source = { source_handle: await keep(text, context).catch(() => undefined) };
  if (!selection) {
    // No match is an answer to a filter. The sketch shows whether the path was wrong.
    const guide = await guideTo(
      text,
      { room: Math.min(view.room, MISS_ROOM), syntax: 'json' },
      context,
    );
    const note = notes(view.note, 'select matches nothing.');
    return { body: '[]', truncated: false, note, ...guide, ...source };
  }
  const room = view.room - weigh(source);
  const shown = await showText(textOf(selection), { ...view, room, syntax: 'json' }, context);
  return { ...shown, ...source };
}

export function showUnselected(text: Text, why: string, view: View, context: ShapeContext) {
  const note = notes(view.note, `${UNSELECTED}, so the text is given as it is: ${why}.`);
  return showText(text, { ...view, note }, context);
}

export function wasUnselected({ note }: { note?: unknown }): boolean {
  return typeof note === 'string' && note.includes(UNSELECTED);
}

/** One page of the text between `offset` and `end`. */
export async function pageOf(
  text: Text,
  offset: number,
  room: number,
  context: ShapeContext,
  end = text.size,
): Promise<{ body: string; next_offset?: number }> {
  const from = Math.max(0, offset - MAX_CHARACTER_BYTES);
  const to = Math.min(end, offset + Math.max(room, 0) + 2 * MAX_CHARACTER_BYTES);
  const bytes = await readRange(text, from, to, context);
  // An offset that the caller worked out may fall inside a character.
  const start = characterStart(bytes, offset - from);
  const page = firstPage(bytes.subarray(start), room);
  const next = from + start + page.length;
  return { body: page.text, next_offset: next < end ? next : undefined };
}

export function notes(...sentences: (string | undefined)[]): string | undefined {
  return sentences.filter(Boolean).join(' ') || undefined;
}

async function guideTo(text: Text, { syntax, room }: View, context: ShapeContext) {
  const share = Math.floor(room * GUIDE_SHARE);
  if (syntax === 'json') {
    return { sketch: await (await loadSketch()).sketchJson(text, share, context) };
  }
  if (syntax === 'markdown') {
    return { outline: await (await loadOutline()).outlineOf(text, share, context) };
  }
  return {};
}
