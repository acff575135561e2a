export type Path = readonly string[];

/** Edits the text of a settings file, and leaves every other byte of it alone. */
export interface Format {
  /** Throws the cause and its line if the text is not a table of settings. */
  parse(text: string): Record<string, unknown>;
  /** Makes the tables on the way to `path`. Those that are there must be tables. */
  set(text: string, path: Path, value: unknown): string;
  remove(text: string, path: Path): string;
}

export function splice(text: string, start: number, end: number, insert = ''): string {
  return text.slice(0, start) + insert + text.slice(end);
}

export function lineBreakOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

export function lineStart(text: string, offset: number): number {
  const before = text.slice(0, offset);
  return Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1;
}

/** Where the line at `offset` ends, before its line break. */
export function lineEnd(text: string, offset: number): number {
  const length = text.slice(offset).search(/[\r\n]/);
  return length < 0 ? text.length : offset + length;
}

/** Removes a range, and the line that it leaves blank. */
export function cut(text: string, start: number, end: number): string {
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  if ((text.slice(from, start) + text.slice(end, to)).trim()) return splice(text, start, end);
  const rest = text.slice(to);
  return rest
    ? text.slice(0, from) + rest.replace(/^(\r\n?|\n)/, '')
    : text.slice(0, from).replace(/(\r\n?|\n)$/, '');
}
