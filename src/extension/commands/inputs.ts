import { headerIn } from '../../contract/header.ts';
import { hostOf, normaliseHost, portOf } from '../../policy/target.ts';

/** What the user typed, understood; or what to tell them. */
export type Parsed<T> = { value: T } | { problem: string };

export function problemOf(parsed: Parsed<unknown>): string | undefined {
  return 'problem' in parsed ? parsed.problem : undefined;
}

/** `host:port`, `[::1]:port`, either after `tcp://` as in a rule, or a pasted URL. */
export function parseEndpoint(typed: string): Parsed<{ host: string; port: number }> {
  const text = typed.trim().replace(/^tcp:\/\//i, '');
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) {
    const url = new URL(text);
    return { value: { host: hostOf(url), port: portOf(url) } };
  }
  const [, name = '', digits] = /^(\[.*\]|[^:]*):(\d+)$/.exec(text) ?? [];
  const host = normaliseHost(name);
  if (!host) return { problem: 'Give a host and a port, like localhost:5432 or [::1]:5432.' };
  const port = Number(digits);
  if (port < 1 || port > 65535) return { problem: 'A port is a number from 1 to 65535.' };
  return { value: { host, port } };
}

export function parseUrl(typed: string): Parsed<string> {
  const text = typed.trim();
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text)
    ? { value: text }
    : { problem: 'Give a URL that starts with https:// or http://, with no spaces.' };
}

/** `Name: value`. */
export function parseHeader(typed: string): Parsed<[name: string, value: string]> {
  const value = headerIn(typed.trim());
  return value ? { value } : { problem: 'Give a name and a value, like Accept: application/json.' };
}
