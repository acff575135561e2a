import { isSecretName, redactText } from '../../../policy/redact.ts';

const SWITCH_OR_COUNT = /^(|true|false|yes|no|on|off|none|null|\d{1,5})$/i;
/** A path or a plain address, such as that of a key file or of a token endpoint. */
const PLACE = /^(~?(\/[\w.@ -]+)+|\.{1,2}[\\/].*|[A-Za-z]:[\\/].*|https?:\/\/[^?@]*)$/;
/** `AUTH_MODE` and `--token-file` say something about a key. */
const ABOUT_A_KEY = /^no-|(mode|type|method|file|path|dir|url|timeout|name|env|var|scopes?)$/i;

/** An unbroken run of letters and digits that no one would have typed. */
export function looksGenerated(text: string): boolean {
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return true;
  if (!/^[\w+=.~/-]+$/.test(text) || PLACE.test(text)) return false;
  return text
    .split(/[-_./]/)
    .some((run) => run.length >= 16 && /\d.*\d/.test(run) && /[a-z]/i.test(run));
}

/** Of a URL, a script or JSON. A digest or a commit that pins a version is not among them. */
function wordsOf(text: string): string[] {
  const unpinned = text.replaceAll(/(@sha256:|[@#])[\da-f]{40,64}\b/g, '');
  return unpinned.split(text.includes('://') ? /[^\w+.~-]+/ : /[^\w+.~/\\-]+/);
}

export function namesKey(name: string): boolean {
  return (isSecretName(name) || /(^|[_-])pat$/i.test(name)) && !ABOUT_A_KEY.test(name);
}

/** Whether a value is, or holds, a credential: by its look, or by the name that it goes under. */
export function holdsKey(value: string, name = ''): boolean {
  if (SWITCH_OR_COUNT.test(value) && !(/pass|pwd|pin\b/i.test(name) && /\d/.test(value)))
    return false;
  if (looksGenerated(value)) return true;
  // Base64 may start with a slash.
  if (namesKey(name) && (!PLACE.test(value) || value.split('/').some(looksGenerated))) return true;
  if (wordsOf(value).some(looksGenerated)) return true;
  return redactText(value) !== value;
}

/** Splits `--token=x`, `TOKEN=x` and `Authorization: x`. After `--token`, the name is that word. */
export function partsOfArgument(word: string, previous = '') {
  const flag = /^--?([a-z][\w-]*)$/i.exec(previous)?.[1] ?? '';
  const [lead = '', label = ''] = /^-{0,2}([a-z][\w.-]*)(?:=(?!=|$)|:(?!\/\/) ?)/i.exec(word) ?? [];
  if (word.startsWith('-')) return { label, lead, value: word.slice(lead.length) };
  // A password may itself hold a `=` or a `:`.
  if (namesKey(flag) || looksGenerated(label) || !lead)
    return { label: flag, lead: '', value: word };
  return { label, lead, value: word.slice(lead.length) };
}
