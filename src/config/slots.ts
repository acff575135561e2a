/** `{{name}}`, or `{{name.items[0].id}}` for a part of it. */
export interface Slot {
  name: string;
  /** JSONPath segments, or nothing. */
  path: string;
}

/**
 * How an argument takes a value that is written into its text. `url` encodes it for its part of
 * the URL, and `body` for the content type. `json` is JSON, or its text. Code takes none: `instead`
 * names the argument for it.
 */
export type Place = 'url' | 'body' | 'json' | { instead: string };
export type Places = Readonly<Record<string, Place>>;

/** A brace in a path counts only inside a quoted name or pattern. */
const QUOTE = String.raw`"(?:\\.|[^"\\]){0,200}"|'(?:\\.|[^'\\]){0,200}'`;
const PATH = String.raw`(?:[.[(]|\s*[|?])(?:[^{}]*|(?:[^{}"']*(?:${QUOTE})){1,8}[^{}"']*)`;

/**
 * Braces with no name after them are text, as in JSON or GraphQL. `\{{` is always text. A filter or
 * a call from another template language is taken for a path, so that it is refused and not sent.
 */
const SLOT = new RegExp(String.raw`\\\{\{|\{\{\s*([a-z_][\w-]*)(${PATH}|\s*)\}\}`, 'gi');

/** A template's text and slots, in order. No text is empty, and no two stand side by side. */
export function parseSlots(template: string): (string | Slot)[] {
  const parts: (string | Slot)[] = [];
  let text = '';
  let from = 0;
  for (const { 0: found, 1: name, 2: path = '', index } of template.matchAll(SLOT)) {
    text += template.slice(from, index);
    from = index + found.length;
    if (name === undefined) {
      text += '{{';
      continue;
    }
    if (text) parts.push(text);
    parts.push({ name, path: path.trimEnd() });
    text = '';
  }
  text += template.slice(from);
  return text ? [...parts, text] : parts;
}

export function formatSlot({ name, path }: Slot): string {
  return `{{${name}${path}}}`;
}
