import { slipOf } from '../schema/nearest.ts';

/** Clients allow 64 characters, of which their prefix takes up to 18. */
export const MAX_TOOL_NAME = 46;
export const TOOL_NAME = new RegExp(`^[a-zA-Z][\\w-]{0,${MAX_TOOL_NAME - 1}}$`);

/** Completes a sentence that starts with the name. */
export function faultInName(name: string, builtIn: string[]): string | undefined {
  if (!TOOL_NAME.test(name)) {
    return `is not a name: use up to ${MAX_TOOL_NAME} letters, digits, _ and -, starting with a letter.`;
  }
  // In the settings, such a name is taken for a mistyping of the other.
  const like = slipOf(name, builtIn);
  return like && `is too like the name of the built-in tool ${like}.`;
}

export function snakeCase(words: string): string {
  return words
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, '_')
    .replaceAll(/[^a-z\d]+/gi, '_')
    .replaceAll(/^_|_$/g, '')
    .toLowerCase();
}

/** Names the file and the secret of an import. */
export function stemOf(title: string): string {
  return snakeCase(title).slice(0, 40) || 'api';
}

/** `wanted`, or it with the first number that makes it free. */
export function freeName(wanted: string, isTaken: (name: string) => boolean, max = 64): string {
  for (let count = 1; ; count++) {
    const suffix = count > 1 ? `_${count}` : '';
    const name = wanted.slice(0, max - suffix.length) + suffix;
    if (!isTaken(name)) return name;
  }
}

/** A name that both a slot and every client accept, as near to the original as can be. */
export function inputName(original: string, taken: object): string {
  const plain = original.replaceAll(/[^\w-]+/g, '_').replaceAll(/^[_-]+|_+$/g, '') || 'value';
  // `in` also keeps clear of `constructor` and its like.
  return freeName(/^\d/.test(plain) ? `_${plain}` : plain, (name) => name in taken);
}

/** Text that a template must not read slots into. */
export function literal(text: string): string {
  return text.replaceAll('{{', '\\{{');
}
