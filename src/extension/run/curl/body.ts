import { oneLine } from '../../../contract/text.ts';
import type { Option } from './options.ts';

export const isData = ({ name }: Option) => /^(data(-.+)?|json)$/.test(name);
export const isForm = ({ name }: Option) => name.startsWith('form');

export function unreadFile(option: string, path: string): Error {
  const file = oneLine(path, 60);
  return new Error(`--${option} names the file ${file}, which is never read. Paste in its text.`);
}

/** Joins the pieces of data as curl does. `input` is what `@-` stands for. */
export function joinData(pieces: Option[], input: string | undefined): string {
  return pieces
    .map(({ name, value }, index) => {
      const joint = index === 0 || name === 'json' ? '' : '&';
      if (name === 'data-urlencode') return joint + urlEncoded({ name, value });
      if (name === 'data-raw' || !value.startsWith('@')) return joint + value;
      if (value !== '@-' || input === undefined) throw unreadFile(name, value.slice(1));
      return joint + (/binary|json/.test(name) ? input : input.replaceAll(/[\r\n]/g, ''));
    })
    .join('');
}

/** `content`, `=content` or `name=content`. With no `=`, an `@` names a file. */
export function urlEncoded({ name: option, value }: Option): string {
  const at = value.indexOf('=');
  if (at < 0 && value.includes('@')) throw unreadFile(option, value.slice(value.indexOf('@') + 1));
  const content = new URLSearchParams({ '': value.slice(at + 1) }).toString().slice(1);
  const asCurl = content.replaceAll('*', '%2A').replaceAll('%7E', '~');
  return at > 0 ? `${value.slice(0, at)}=${asCurl}` : asCurl;
}

/** The fields of a multipart form. A name that is repeated gets a list. */
export function formFields(parts: Option[]): Record<string, string | string[]> {
  const fields = new Map<string, string | string[]>();
  for (const { name: option, value } of parts) {
    const [, name, given = ''] = /^([^=]+)=([^]*)$/.exec(value) ?? [];
    if (!name) throw new Error(`--${option} needs name=value.`);
    const text = option === 'form' ? formText(given) : given;
    const earlier = fields.get(name);
    fields.set(name, earlier === undefined ? text : [earlier, text].flat());
  }
  return Object.fromEntries(fields);
}

function formText(given: string): string {
  if (/^[@<]/.test(given)) throw unreadFile('form', given.slice(1));
  // Postman quotes every value.
  const quoted = /^"([^"\\]*(?:\\[^][^"\\]*)*)"$/.exec(given)?.[1];
  if (quoted !== undefined) return quoted.replaceAll(/\\(["\\])/g, '$1');
  if (given.includes(';'))
    throw new Error('What follows ; in --form is not supported. For plain text use --form-string.');
  return given.trim();
}
