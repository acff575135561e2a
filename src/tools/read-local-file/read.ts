import { formatBytes, formatCount } from '../../contract/text.ts';
import { occurrences, skipLines, tailStart } from '../file/lines.ts';
import { type OpenFile, withFile } from '../file/open.ts';
import type { FileInput } from '../file/schema.ts';
import { type Chunk, collect, type FileText, misreadNote, textIn } from '../file/text.ts';
import { looksLikeJson } from '../shape/media.ts';
import { MAX_CHARACTER_BYTES } from '../shape/page.ts';
import { readable } from '../shape/readable.ts';
import {
  notes,
  pageOf,
  parseSelect,
  replyRoom,
  type Shown,
  showSelection,
  showText,
  type View,
} from '../shape/show.ts';
import { openText, type Text, textOf } from '../shape/text.ts';
import { invalid, type ToolContext } from '../tool.ts';

interface Input extends FileInput {
  start_line?: number;
  end_line?: number;
  tail?: number;
  offset?: number;
  select?: string;
}

/** The lines that were asked for. `offset` counts from their start. */
interface Range {
  text: FileText;
  start: number;
  end: number;
  /** Its bytes: exactly for UTF-8, and otherwise roughly. */
  size: number;
}

const IN_MEMORY_BYTES = 2 ** 20;
/** A longer text is not copied behind a handle, but paged from the file itself. */
const HANDLE_BYTES = 16 * 2 ** 20;
/** For the fields that are added to those of `Shown`, with the note on encodings. */
const FIELD_BYTES = 240;
/** For the fields of a page from the file itself. */
const PAGE_FIELD_BYTES = 160;
const MORE = 'For more, repeat this call with offset = next_offset.';

export function read(input: Input, context: ToolContext) {
  return withFile(input.path, context, async (file) => {
    const text = await textIn(file, input.encoding, context.signal);
    const range = await rangeOf(file, text, input);
    const { body, size: _size, ...shown } = await show(file, range, input, context);
    const fields = Object.assign(shown, {
      file_bytes: file.size,
      end_line: lastLineOf(body, text, input),
      note: notes(body.includes('\ufffd') ? misreadNote(text) : undefined, shown.note),
    });
    return {
      output: { text: body, ...fields },
      content: [readable({ body, ...fields })],
      summary: `${Buffer.byteLength(body)} of ${file.size} bytes`,
    };
  });
}

async function rangeOf(file: OpenFile, text: FileText, input: Input): Promise<Range> {
  const { start_line = 1, end_line, tail } = input;
  const start = tail ? await tailStart(text, tail) : await lineStart(text, start_line);
  const count = end_line ? end_line - start_line + 1 : text.size === undefined && tail;
  const end = count ? (await skipLines(text, start, count)).offset : text.size;
  return { text, start, end: end ?? Infinity, size: end === undefined ? file.size : end - start };
}

async function lineStart(text: FileText, line: number): Promise<number> {
  if (line === 1) return 0;
  const { offset, lines } = await skipLines(text, 0, line - 1);
  if ((await collect(text.chunks(offset, offset + 1))).length > 0) return offset;
  throw invalid(`start_line is past the end: the file has ${formatCount(lines, 'line')}.`);
}

async function show(file: OpenFile, range: Range, input: Input, context: ToolContext) {
  const { offset = 0 } = input;
  const room = replyRoom(context.config) - FIELD_BYTES;
  const query = await parseSelect(input.select);
  if (!query && (offset > 0 || range.size > HANDLE_BYTES)) {
    return pageFromFile(range, offset, room - PAGE_FIELD_BYTES, context);
  }

  const most = context.config.results.maxMegabytes * 2 ** 20;
  if (query && range.size > most) {
    const limit = `${formatBytes(most)} (results.maxMegabytes)`;
    throw invalid(`select reads up to ${limit}, and the text has ${formatBytes(range.size)}.`);
  }
  const text = await copyOf(range, context);
  const view: View = { room, syntax: syntaxOf(file.path, text) };
  return query ? showSelection(text, query, view, context) : showText(text, view, context);
}

async function pageFromFile(
  { text, start, end }: Range,
  offset: number,
  room: number,
  context: ToolContext,
): Promise<Shown> {
  // The margins let pageOf find the edges of characters, and see that the text goes on.
  const from = Math.max(0, offset - MAX_CHARACTER_BYTES);
  const to = Math.min(end, start + offset + room + 2 * MAX_CHARACTER_BYTES);
  const window = await collect(text.chunks(start + from, to));
  if (from + window.length < offset) throw invalid('offset is past the end of the text.');
  const { body, next_offset } = await pageOf(textOf(window), offset - from, room, context);
  if (next_offset === undefined) return { body, truncated: false };
  return { body, truncated: true, next_offset: from + next_offset, note: MORE };
}

/** The pages behind a handle join up even if the file changes meanwhile. */
async function copyOf({ text, start, end, size }: Range, context: ToolContext): Promise<Text> {
  const chunks = text.chunks(start, end);
  return size <= IN_MEMORY_BYTES ? textOf(await collect(chunks)) : store(chunks, context);
}

async function store(chunks: AsyncIterable<Chunk>, context: ToolContext): Promise<Text> {
  const writer = (await context.results()).create();
  try {
    for await (const { bytes } of chunks) writer.append(bytes);
  } finally {
    writer.close();
  }
  return openText(writer.handle, context);
}

function syntaxOf(path: string, { bytes }: Text): View['syntax'] {
  if (/\.(md|mdx|markdown)$/i.test(path)) return 'markdown';
  return looksLikeJson(bytes) ? 'json' : undefined;
}

/** The number of the line that a page ends in, where that is known without a further scan. */
function lastLineOf(body: string, { newline }: FileText, input: Input): number | undefined {
  if (!body || input.tail || input.offset || input.select) return undefined;
  return (input.start_line ?? 1) + occurrences(Buffer.from(body).subarray(0, -1), newline);
}
