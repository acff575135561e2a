import { findText } from '../shape/find.ts';
import { looksLikeJson } from '../shape/media.ts';
import { findSection, outlineOf } from '../shape/outline.ts';
import { readable } from '../shape/readable.ts';
import { pageOf, parseSelect, replyRoom, type Shown, showSelection } from '../shape/show.ts';
import { openText, type Text } from '../shape/text.ts';
import { invalid, type ToolContext } from '../tool.ts';

interface Input {
  handle: string;
  offset: number;
  find?: string;
  select?: string;
  section?: string;
}

type Output = Partial<Shown> & { body: string; matches?: number };

/** For the names of the fields, the numbers and a note. */
const FIELD_BYTES = 300;

export async function read(input: Input, context: ToolContext) {
  const text = await openText(input.handle.trim(), context);
  const output = await answer(text, input, context);
  return {
    output,
    content: [readable({ ...output })],
    summary: `${Buffer.byteLength(output.body)} of ${text.size} bytes`,
  };
}

async function answer(text: Text, input: Input, context: ToolContext): Promise<Output> {
  const { offset, find, section } = input;
  const room = replyRoom(context.config) - FIELD_BYTES;

  const query = await parseSelect(input.select);
  if (query) {
    if (offset > 0) {
      throw invalid(
        'offset cannot be used with select. A long selection has a handle of its own: pass that ' +
          'handle and the offset, without select.',
      );
    }
    const syntax = looksLikeJson(text.bytes) ? 'json' : undefined;
    return showSelection(text, query, { room, syntax }, context);
  }

  if (offset > text.size)
    throw invalid(`offset is past the end: the result has ${text.size} bytes.`);
  if (find) return findText(text, find, offset, room, context);
  if (section) return readSection(text, section, offset, room, context);
  return { ...(await pageOf(text, offset, room, context)), size: text.size };
}

async function readSection(
  text: Text,
  name: string,
  offset: number,
  room: number,
  context: ToolContext,
): Promise<Output> {
  const section = await findSection(text, name, offset, context);
  if (!section) {
    const outline = await outlineOf(text, Math.floor(room / 2), context);
    const next = outline ? 'Choose one from outline' : 'The text has none, so use find';
    return { body: '', outline, note: `No heading matches section. ${next}.` };
  }
  const { start, end, others } = section;
  const page = await pageOf(text, Math.max(start, offset), room, context, end);
  if (others.length === 0) return page;
  return { ...page, note: `Other headings match too. Add one's offset: ${others.join(', ')}.` };
}
