import { clip, weigh } from './page.ts';
import { chunksOf, type ShapeContext, type Text } from './text.ts';

interface Heading {
  offset: number;
  level: number;
  title: string;
}

const MAX_LINE_BYTES = 2000;
const MAX_TITLE_BYTES = 120;
const MAX_PER_LEVEL = 2000;
const MAX_OTHERS = 10;
const MARKED_LINE = /^(?:(#{1,6})[ \t]|(`{3,}|~{3,}))(.*)/;

/** A line for each Markdown heading, with its offset. Lower levels are left out to fit `room`. */
export async function outlineOf(text: Text, room: number, context: ShapeContext) {
  const lines: { level: number; line: string }[] = [];
  const counts = new Map<number, number>();
  await eachHeading(text, context, ({ offset, level, title }) => {
    const count = counts.get(level) ?? 0;
    if (count === MAX_PER_LEVEL) return;
    counts.set(level, count + 1);
    lines.push({ level, line: `${offset} ${'#'.repeat(level)} ${clip(title, MAX_TITLE_BYTES)}` });
  });

  let outline: string | undefined;
  for (const deepest of [...counts.keys()].sort((a, b) => b - a)) {
    const kept = lines.filter(({ level }) => level <= deepest);
    // A lone title says less than the start of a longer list.
    if (outline && kept.length < 3) break;
    outline = kept.map(({ line }) => line).join('\n');
    if (weigh(outline) <= room) break;
  }
  return outline && clip(outline, room);
}

export interface Section {
  start: number;
  end: number;
  /** The offsets of later headings that match as well. */
  others: number[];
}

/**
 * The section under the heading that is `name`, or else that contains it, with its subsections.
 * Of several, the first that ends after `offset`.
 */
export async function findSection(text: Text, name: string, offset: number, context: ShapeContext) {
  const wanted = fold(name.replace(/^(\d+ )?#+ /, '').replace(/…$/, ''));
  const [exact, partial] = [sectionFinder(text.size, offset), sectionFinder(text.size, offset)];
  await eachHeading(text, context, (heading) => {
    const title = fold(heading.title);
    exact.see(heading, title === wanted);
    partial.see(heading, title.includes(wanted));
  });
  return exact.found() ?? partial.found();
}

function sectionFinder(size: number, from: number) {
  let section: Section | undefined;
  let openLevel = 0;
  return {
    found: () => section,
    see({ offset, level }: Heading, matches: boolean) {
      if (section && level <= openLevel) {
        section = offset > from ? { ...section, end: offset } : undefined;
        openLevel = 0;
      }
      if (!matches) return;
      if (!section || offset <= from) {
        if (section && offset < from) return;
        section = { start: offset, end: size, others: [] };
        openLevel = level;
      } else if (section.others.length < MAX_OTHERS) section.others.push(offset);
    },
  };
}

function fold(title: string): string {
  return title
    .replaceAll(/[`*\\]/g, '')
    .replaceAll(/\s+/g, ' ')
    .trim()
    .toLowerCase();
}

async function eachHeading(text: Text, context: ShapeContext, visit: (heading: Heading) => void) {
  let fence: string | undefined;
  await eachLine(text, context, (line, offset) => {
    const [, hashes, marks, rest = ''] = MARKED_LINE.exec(line) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && !rest.trim()) fence = undefined;
    } else if (marks) {
      if (!rest.includes('`')) fence = marks;
    } else if (hashes) {
      const written = Buffer.from(rest, 'latin1').toString();
      const title = written.replaceAll(/!?\[([^[\]]*)\]\([^()\s]*\)/g, '$1').trim();
      visit({ offset, level: hashes.length, title });
    }
  });
}

/** Visits the start of each line, as Latin-1 so that an index is an offset. */
async function eachLine(
  text: Text,
  context: ShapeContext,
  visit: (line: string, offset: number) => void,
) {
  let line = '';
  let lineOffset = 0;
  for await (const { offset, bytes } of chunksOf(text, context)) {
    const chunk = bytes.toString('latin1');
    for (let at = 0; at < chunk.length; ) {
      const newline = chunk.indexOf('\n', at);
      const end = newline < 0 ? chunk.length : newline;
      line += chunk.slice(at, Math.min(end, at + MAX_LINE_BYTES - line.length));
      if (newline < 0) break;
      visit(line, lineOffset);
      at = newline + 1;
      [line, lineOffset] = ['', offset + at];
    }
  }
  visit(line, lineOffset);
}
