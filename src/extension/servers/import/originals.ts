import { isDeepStrictEqual } from 'node:util';
import { MASK, redactText } from '../../../policy/redact.ts';
import { formatOf } from '../../clients/entry.ts';
import { cut, lineStart, type Path } from '../../clients/formats/format.ts';
import { holdsKey, looksGenerated, partsOfArgument } from './keys.ts';
import { type Entry, entriesIn, isYaml, parseSettings, type Source } from './sources.ts';

/** A client's settings without these entries. One that has been edited since it was read stays. */
export async function withoutEntries(
  source: Source,
  whole: string,
  gone: Entry[],
): Promise<string> {
  const { file, client } = source;
  const mark = whole.startsWith('\ufeff') ? '\ufeff' : '';
  const isGone = ({ name, folder, value }: Entry) =>
    gone.some((other) =>
      isDeepStrictEqual([other.name, other.folder, other.value], [name, folder, value]),
    );

  /** The entries, and all that is beside them. */
  async function read(text: string) {
    const document = await parseSettings(file, text);
    const { [client.section ?? 'mcpServers']: _servers, projects: _projects, ...rest } = document;
    return { entries: entriesIn(document, source), rest };
  }
  const before = await read(whole);

  let text = whole.slice(mark.length);
  // From the end, so that the places in a list stay true.
  for (const { path } of before.entries.filter(isGone).reverse())
    text = isYaml(file) ? await withoutItem(text, path) : (await formatOf(file)).remove(text, path);

  const after = await read(text);
  const values = (entries: Entry[]) => entries.map(({ value }) => value);
  const expected = [values(before.entries.filter((entry) => !isGone(entry))), before.rest];
  if (isDeepStrictEqual([values(after.entries), after.rest], expected)) return mark + text;
  throw new Error('its layout cannot be edited safely');
}

/** Cuts the lines of an item out of a YAML list. The last one leaves `[]`, which is still a list. */
async function withoutItem(text: string, path: Path): Promise<string> {
  const { isNode, isSeq, parseDocument } = await import('yaml');
  const document = parseDocument(text);
  const [list, item] = [document.getIn(path.slice(0, -1), true), document.getIn(path, true)];
  if (!isSeq(list) || list.flow || !isNode(item) || !item.range) return text;
  const start = lineStart(text, text.lastIndexOf('-', item.range[0]));
  const edited = cut(text, start, text.slice(0, item.range[1]).trimEnd().length);
  if (list.items.length > 1) return edited;
  return edited.replace(new RegExp(`^${path[0]}:`, 'm'), '$& []');
}

/** Makes a function that masks the keys of `entries`, and any others, in the text of their file. */
export function maskerFor(entries: Entry[]): (text: string) => string {
  const keys = entries
    .flatMap(({ value }) => keysIn(value, ''))
    .sort((a, b) => b.length - a.length);
  const spellings = keys.flatMap((key) => [JSON.stringify(key).slice(1, -1), key]);
  return (text) =>
    spellings
      .reduce((masked, key) => masked.replaceAll(key, MASK), text)
      .replaceAll(/[\w+-]{16,}/g, (word) => (looksGenerated(word) ? MASK : word))
      .replaceAll(/[^\r\n]+/g, (line) =>
        line.includes(MASK) || /[{[]\s*$/.test(line) ? line : redactText(line),
      );
}

function keysIn(value: unknown, name: string): string[] {
  if (typeof value === 'string') return value.length > 3 && holdsKey(value, name) ? [value] : [];
  if (typeof value !== 'object' || !value) return [];
  if (!Array.isArray(value))
    return Object.entries(value).flatMap(([key, member]) => keysIn(member, key));
  return value.map(String).flatMap((word, index, words) => {
    const parts = partsOfArgument(word, words[index - 1]);
    return keysIn(parts.value, parts.label);
  });
}
