/** Control characters, and the marks that reorder text and so could disguise a host. */
const INVISIBLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu;
const ZERO_WIDTH_SPACE = '\u200b';

/** Text from an agent or an origin, as one bounded line. */
export function oneLine(text: string, maxLength = 200): string {
  const line = text.replace(INVISIBLE, ' ').trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line;
}

/** Breaks up `[links](command:…)` and `$(icons)`, which the editor renders in plain strings. */
export function inert(text: string): string {
  return text.replaceAll(/(?<=[\]$])(?=\()/g, ZERO_WIDTH_SPACE);
}

export function formatCount(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

export function formatDuration(ms: number): string {
  return ms < 999.5 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${rounded(bytes / 1024 ** power)} ${['B', 'KB', 'MB', 'GB'][power]}`;
}

/** A clock time, which stays true with no timer to redraw it. The date is added unless today. */
export function formatTime(time: number | string): string {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, 8);
  const day = date.toDateString();
  return day === new Date().toDateString() ? clock : `${day.slice(4, 10)} ${clock}`;
}

/** Joins the parts that are present. */
export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

function rounded(value: number): number {
  return Number(value.toFixed(value < 10 ? 1 : 0));
}

/** A pattern that matches just this text. RegExp.escape needs Node 24. */
export function escapeRegExp(text: string): string {
  return text.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
