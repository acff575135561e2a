import { isSecretName } from '../../policy/redact.ts';
import { Unsupported } from '../imported.ts';
import { type Inputs, VARIABLE } from './inputs.ts';

/** A JSON value or the start of one, with the name before it if it has one; or a closing bracket. */
const JSON_PART =
  /(?:"((?:[^"\\]|\\.)*)"(\s*:\s*))?(?:"((?:[^"\\]|\\.)*)"|(-?\d[\d.e+-]*|\{\{[\w-]+\}\})|(\[|\{))|[\]}]/gi;
/** In text of any other syntax: `password: "`, up to its value. */
const SECRET_LABEL =
  /(?<![\w"-])([\w-]{0,40}(?:pass(?:word|wd)|secret|token|api.?key)[\w-]{0,40})'?[ \t]*[:=][ \t]*\\?["']?(?![\s"'\\$])(\{\{[\w-]+\}\})?/gi;
const XML_LEAF = /(<([\w:.-]+)(?:\s[^<>]*)?>)([^<>]+)(?=<\/)/g;

/** The value, or a slot in its place if it may be a credential. */
export function guarded(
  name: string,
  value: string,
  inputs: Inputs,
  isLabelled = isSecretName(name),
): string {
  const isRisky = value !== '' && (isLabelled || inputs.isCredential(value));
  return isRisky ? inputs.conceal(name, value) : value;
}

/** Takes and gives `a=1&b=2`. */
export function guardedPairs(pairs: string[], inputs: Inputs): string {
  const guard = (_pair: string, name: string, value: string) =>
    `${name}=${guarded(name, value, inputs)}`;
  return pairs.map((pair) => pair.replace(/^([^=]*)=(.*)$/s, guard)).join('&');
}

/** The template of a body. It stays text where it can, so that it is sent as it was written. */
export function bodyOf(written: string, type: string, inputs: Inputs): unknown {
  if (written === '') return undefined;
  if (/^<@?\w*\s+[^\s<>][^<>\n]*$/m.test(written)) {
    throw new Unsupported('Its body comes from another file.');
  }
  const text = inputs.expand(written);
  if (/^multipart\/form-data/i.test(type)) return multipartBody(text, type, inputs);
  if (/urlencoded/i.test(type)) {
    const pairs = text.split('&').map((pair) => pair.trim().replace(/\s*=\s*/, '='));
    return guardedPairs(pairs, inputs);
  }
  const isJson = /json/i.test(type) || (!type && /^(\[|\{(?!\{))/.test(text));
  const guardLeaf = (_leaf: string, tag: string, name: string, value: string) =>
    tag + guarded(name, value, inputs);
  return checked(isJson ? jsonBody(text, inputs) : text.replaceAll(XML_LEAF, guardLeaf), inputs);
}

/** Where such a value ends cannot be told, so only a slot may stand after the label. */
function checked(text: string, inputs: Inputs): string {
  for (const [, label = '', slot] of text.matchAll(SECRET_LABEL)) {
    if (!slot) throw heldCredential();
    inputs.conceal(label, slot);
  }
  return text;
}

export const heldCredential = () =>
  new Unsupported('It seems to hold a credential. Put a {{variable}} in its place.');

function jsonBody(text: string, inputs: Inputs): string {
  /** The names of the objects and arrays that are open. */
  const within: string[] = [];
  let previous = '';
  return text.replaceAll(JSON_PART, (whole, ...groups: (string | undefined)[]) => {
    const [name, colon, string, bare, opening] = groups;
    const value = string ?? bare;
    if (value === undefined) {
      if (opening) within.push(name ?? '');
      else within.pop();
      return whole;
    }
    // In {"name": "password", "value": …} the telling word is the value before.
    const labels = [name ?? '', /^value$/i.test(name ?? '') ? previous : '', ...within];
    const safe = guarded(name ?? within.at(-1) ?? '', value, inputs, labels.some(isSecretName));
    previous = value;
    if (bare && safe.startsWith('{{')) inputs.markBare(safe.slice(2, -2));
    return `${name === undefined ? '' : `"${name}"${colon}`}${bare ? safe : `"${safe}"`}`;
  });
}

/** The query, then a blank line and its variables. */
export function graphqlBody(written: string, inputs: Inputs): string {
  const at = written.search(/\n\s*\n\s*\{\s*("|\}\s*$)/);
  const query = at < 0 ? written : written.slice(0, at);
  if (query.search(VARIABLE) >= 0) {
    throw new Unsupported('Its query has a {{variable}} in it. Pass that as a GraphQL variable.');
  }
  const variables = at < 0 ? '{}' : jsonBody(inputs.expand(written.slice(at).trim()), inputs);
  return `{"query": ${JSON.stringify(checked(query, inputs))}, "variables": ${variables}}`;
}

function multipartBody(text: string, type: string, inputs: Inputs): Record<string, unknown> {
  const [, boundary] = /boundary="?([^";\s]+)/i.exec(type) ?? [];
  const parts = boundary ? text.split(`--${boundary}`).slice(1) : [];
  const fields = new Map<string, unknown[]>();
  for (const part of parts.filter((each) => each.trim() && !each.startsWith('--'))) {
    const [, head = part, content = ''] = /^(.*?)\n\n(.*?)\n?$/s.exec(part) ?? [];
    const [, name] = /\bname="?([^";\n]+)/i.exec(head) ?? [];
    const [, filename] = /\bfilename="?([^";\n]+)/i.exec(head) ?? [];
    const [, media] = /^content-type:\s*(.+)$/im.exec(head) ?? [];
    if (!name) throw new Unsupported('A part of its body has no name.');
    const safe = guarded(name, content, inputs);
    const value = filename ? { filename, content: safe, ...(media && { type: media }) } : safe;
    fields.set(name, [...(fields.get(name) ?? []), value]);
  }
  if (fields.size === 0) throw new Unsupported('Its body has no part under its boundary.');
  return Object.fromEntries(
    [...fields].map(([name, all]) => [name, all.length > 1 ? all : all[0]]),
  );
}
