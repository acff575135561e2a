import { isSecretName } from '../../policy/redact.ts';
import { Unsupported } from '../imported.ts';
import { type Inputs, looksLikeKey, VARIABLE } from './inputs.ts';

/** A JSON string, with the name before it if it has one; a named number; or a bare slot. */
const JSON_PART =
  /(?:"((?:[^"\\]|\\.)*)"(\s*:\s*))?(?:"((?:[^"\\]|\\.)*)"|(-?\d[\d.e+-]*)|\{\{([\w-]+)\}\})/gi;
const XML_LEAF = /(<([\w:.-]+)(?:\s[^<>]*)?>)([^<>]+)(?=<\/)/g;

/** The value, or a slot in its place if it may be a credential. */
export function guarded(name: string, value: string, inputs: Inputs): string {
  const isRisky = value !== '' && (isSecretName(name) || looksLikeKey(value));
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
  if (/json/i.test(type) || (!type && /^(\[|\{(?!\{))/.test(text))) return jsonBody(text, inputs);
  return text.replaceAll(
    XML_LEAF,
    (_leaf, tag: string, name: string, value: string) => tag + guarded(name, value, inputs),
  );
}

function jsonBody(text: string, inputs: Inputs): string {
  return text.replaceAll(JSON_PART, (whole, ...groups: (string | undefined)[]) => {
    const [name, colon, string, number, slot] = groups;
    const lead = name === undefined ? '' : `"${name}"${colon}`;
    const value = string ?? number ?? `{{${slot}}}`;
    const safe = guarded(name ?? 'value', value, inputs);
    if (string !== undefined) return `${lead}"${safe}"`;
    if (safe.startsWith('{{')) inputs.markBare(safe.slice(2, -2));
    return safe === value ? whole : lead + safe;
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
  return `{"query": ${JSON.stringify(query)}, "variables": ${variables}}`;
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
