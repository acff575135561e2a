import { parseSlots } from '../../config/slots.ts';
import { parseJson } from '../../schema/coerce.ts';
import { toJson, toText } from './exact.ts';

/** Writes a value into a text. Throws an Error that completes a sentence about its slot. */
export type Encode = (value: unknown) => string;

/** A language that values are written into. */
export interface Syntax {
  /**
   * Picks the encoding by the text around a slot, in which other slots stand as `OTHER_SLOT`.
   * Throws if no value could safely go there.
   */
  at(before: string, after: string): Encode;
  finish?(text: string): string;
}

export const OTHER_SLOT = '\u0001';
/** Marks a query parameter that has no value. No encoded value holds it. */
const ABSENT = '\u0002';

const percentEncode: Encode = (value) => encodeURIComponent(toText(value).toWellFormed());

/** Text of no stated kind. If it opens as JSON does, whoever reads it will parse it. */
export const PLAIN: Syntax = {
  at: (before, after) => (/^[\s[]*[[{]\s*"/.test(before) ? QUOTED.at(before, after) : toText),
};

export const FORM: Syntax = {
  at(before, after) {
    // To drop `q=is:open+{{more}}` for want of its last part would widen the request.
    const isWholeValue = /(^|[?&])([^=?&]*=)?$/.test(before) && /^([&#]|$)/.test(after);
    return (value) => {
      if (value === undefined && isWholeValue) return ABSENT;
      return [value].flat().map(percentEncode).join(',');
    };
  },
  finish: (text) =>
    text
      .split('&')
      .filter((pair) => !pair.includes(ABSENT))
      .join('&'),
};

export const MARKUP: Syntax = {
  at: () => (value) => toText(value).replaceAll(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`),
};

/** JSON, and JSONPath, which has single quotes too. */
export const QUOTED: Syntax = {
  at(before) {
    const quote = openQuote(before);
    if (!quote) return toJson;
    return (value) => {
      const escaped = JSON.stringify(toText(value)).slice(1, -1);
      if (quote === '"') return escaped;
      return escaped.replaceAll(/\\.|'/g, (found) => REQUOTED[found] ?? found);
    };
  },
};
const REQUOTED: Record<string, string> = { '\\"': '"', "'": "\\'" };

/** The quotation mark of the string that this text ends in, if it ends in one. */
export function openQuote(text: string): string | undefined {
  let quote: string | undefined;
  for (const [mark] of text.matchAll(/\\.|["']/gs)) {
    if (mark === quote) quote = undefined;
    else if (mark.length === 1) quote ??= mark;
  }
  return quote;
}

export const URL_SYNTAX: Syntax = {
  at(before, after) {
    if (before === '') return baseUrl;
    if (!/^\s*(http|\w+:\/\/)/i.test(before) && !before.startsWith(OTHER_SLOT)) {
      throw new Error('is in a URL that does not start with https:// or http://');
    }
    if (/[?#]/.test(before)) return FORM.at(before, after);
    if (/^[a-z]+:\/\/[^/]*$/i.test(before)) return hostPart(before, after);
    return (value) => [value].flat().map(pathSegment).join('/');
  },
  finish(text) {
    const [, address = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(text) ?? [];
    return [address.replaceAll(ABSENT, ''), FORM.finish?.(query)].filter(Boolean).join('?');
  },
};

function baseUrl(value: unknown): string {
  const text = toText(value);
  if (URL.canParse(text) && !/[?#]/.test(text)) return text.replace(/\/$/, '');
  throw new Error('starts the URL, so it must be an absolute URL with no query');
}

function hostPart(before: string, after: string): Encode {
  const endsHost = !/^[\w.-]/.test(after);
  if (endsHost && /\w$/.test(before))
    throw new Error('would run on from the host: put a / before it');
  const [form, what] =
    endsHost && before.endsWith('//')
      ? [/^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i, 'a host name']
      : [/^[\w-]+$/, 'letters, digits and hyphens, as it is part of the host'];
  return (value) => {
    if (form.test(toText(value))) return toText(value);
    throw new Error(`must be ${what}`);
  };
}

/** URL parsers resolve dot segments however they are encoded, and an empty one names the parent. */
function pathSegment(value: unknown): string {
  const segment = percentEncode(value);
  if (/^\.{0,2}$/.test(segment)) throw new Error('is in the path, so it cannot be empty, . or ..');
  return segment;
}

/** True for `[{{a}}, 2]`, and not for `[{{level}}] message`. */
export function opensJson(written: unknown): boolean {
  if (typeof written !== 'string') return false;
  const sample = parseSlots(written).map((part) => (typeof part === 'string' ? part : '1'));
  const text = sample.join('');
  return /^\s*\{/.test(text) || Array.isArray(parseJson(text));
}

/** The syntax of a text with no stated type, by how it opens. */
export function syntaxOf(written: unknown): Syntax {
  if (opensJson(written)) return QUOTED;
  return typeof written === 'string' && /^\s*</.test(written) ? MARKUP : PLAIN;
}
