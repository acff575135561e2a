import { type Node, type ParseError, parseTree, stripComments } from 'jsonc-parser';
import { positionIn } from '../../config/jsonc.ts';
import { SECTION } from './catalog.ts';

const OWN_KEY = new RegExp(`^${SECTION}(\\.|$)`);
/** A line that starts to set one of our settings, whatever the parser has made of it. */
const OWN_LINE = new RegExp(`^[ \\t]*["']?(${SECTION}\\.[\\w.]+)["']?[ \\t]*[:[{]`, 'gm');

/**
 * Where the text of the user's settings.json says more than the editor reads from it. The editor
 * skips what it cannot parse and lets the last of two keys win, and either can drop a deny rule
 * without a word. A fault that touches only other settings is none of ours.
 */
export function damageIn(text: string): string[] {
  const errors: ParseError[] = [];
  const members = parseTree(text, errors, { allowTrailingComma: true })?.children ?? [];
  const at = (offset: number) => `at line ${positionIn(text, offset).line} of settings.json`;
  const found: string[] = [];
  const read = new Set<string>();

  for (const [index, member] of members.entries()) {
    const key = keyOf(member);
    if (!OWN_KEY.test(key)) continue;
    // The items of a list that lost its bracket are read as keys with no value.
    const next = members.slice(index + 1).find(({ children }) => children?.length === 2);
    const end = next?.offset ?? Infinity;
    const error = errors.find(({ offset }) => offset > member.offset && offset < end);
    if (error) found.push(`${key} is not valid JSON ${at(error.offset)}.`);
    if (read.has(key)) found.push(`${key} is set again ${at(member.offset)}. Keep one.`);
    read.add(key);
  }

  const [error] = errors;
  if (!error || found.length > 0) return found;
  const lines = stripComments(text, ' ').matchAll(OWN_LINE);
  const lost = [...lines].find(([, key = '']) => !read.has(key));
  return lost ? [`${lost[1]} is not read, because of a syntax error ${at(error.offset)}.`] : [];
}

const keyOf = (member: Node) => String(member.children?.[0]?.value);
