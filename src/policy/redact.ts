export const MASK = '[redacted]';

const MAX_TEXT = 2000;

const SECRET_WORDS =
  'pass(?:word|wd|phrase|code)|secret|token|credential|authoriz|authentic|cookie|session|' +
  'signature|assertion|verifier|bearer|' +
  '(?:api|access|private|app|client|license|auth|master|admin|user|subscription)[-_ ]?key';
const SHORT_WORDS =
  'key|auth|(?:user|db|new|old)?(?:pass|pwd)|psw|pw|pin|otp|jwt|sig|sid|appid|code|ticket|cvv|dsn|handle';
const ANY_WORD = new RegExp(`${SECRET_WORDS}|${SHORT_WORDS}`, 'i');
const SECRET_NAME = new RegExp(`${SECRET_WORDS}|(?:^|[^a-z])(?:${SHORT_WORDS})s?(?![a-z])`, 'i');

/** Any other request header may be a credential under a name of the API's own. */
const PLAIN_HEADER =
  /^(accept(-.+)?|content-(type|length|language|encoding)|cache-control|pragma|user-agent|host|origin|range|prefer|te|if-.+|x-requested-with|x-request-id|.+-version)$/i;

/** Credentials that can be told by their look, wherever they stand. What `lead` matches is kept. */
const SHAPES: { lead?: RegExp; secret: RegExp }[] = [
  { lead: /\b(?:Bearer|Basic) /, secret: /(?=[a-z]*[A-Z\d._~+/=-][\w.~+/=-]{5})[\w.~+/=-]{8,}/ },
  { secret: /\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*/ },
  {
    secret:
      /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|xox[a-z]-|sk-|[rs]k_(?:live|test)_|AIza)[\w-]{16,}/,
  },
  // A result's handle is the key that it is encrypted with.
  { secret: /res_[\da-f]{32}/ },
  { secret: /\bA[KS]IA[A-Z\d]{16}\b/ },
  { secret: /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*-----|$)/ },
  { lead: /(?:^|\n)(?:AUTH|PASS|auth|pass|\w{1,10} LOGIN) /, secret: /[^\r\n]+/ },
  // The same command in the framing that Redis clients use.
  { lead: /\$4\r\n(?:AUTH|auth)\r\n/, secret: /(?:\$\d+\r\n[^\r\n]*(?:\r\n)?)+/ },
  { lead: /:\/\//, secret: /[^\s/?#"]+(?=@)/ },
  // People leave a password's `/`, `#` or space unescaped.
  { lead: /:\/\//, secret: /[\w.%+-]{0,100}:(?!\d+\b|\s)[^"@<\r\n]{1,200}(?=@)/ },
  {
    lead: /hooks\.slack\.com\/services\/|\/api\/webhooks\/|api\.telegram\.org\/bot/,
    secret: /[\w/:-]+/,
  },
];
// One pass finds them all. A lookbehind in place of each group would make it several times slower.
const SECRET_SHAPES = new RegExp(
  SHAPES.map(({ lead, secret }) => `(${lead?.source ?? ''})${secret.source}`).join('|'),
  'g',
);
const MASKED_SHAPE = SHAPES.map((_shape, index) => `$${index + 1}`).join('') + MASK;

/** The name in `name=value` (also percent-encoded), `"name": value`, `<name>value` or a multipart field. */
const LABEL =
  /(?<![\w.[\]-])([\w%.[\]-]{1,80}?)(\\?["']?(?:\s*[:=]\s*|%3[dD]|(?:\s+[\w:]+=(?:"[^"<>]*"|'[^'<>]*'))*>|\r?\n(?:Content-(?:Type|Length|Transfer-Encoding):.{1,200}\r?\n){0,3}\r?\n))/g;
/** An HTTP request that is typed out for tcp_connect, up to its blank line. */
const RAW_REQUEST_HEAD = /^[A-Z]{3,7} \S+ HTTP\/1\.[01](?:\r?\n.+)+/;
const QUOTED = /\\"(?:[^\\]|\\[^"])*(?:\\"|$)|"(?:[^"\\]|\\.)*"?|'[^']*'?/y;
const BRACKET_OR_STRING = /[[\]{}]|\\.|"(?:[^"\\]|\\.)*"?/g;

export function isSecretName(name: string): boolean {
  return (
    ANY_WORD.test(name) &&
    SECRET_NAME.test(name.replaceAll(/%[\dA-F]{2}|(?<=[a-z])(?=[A-Z])/g, '_'))
  );
}

export function isPlainHeader(name: string): boolean {
  return PLAIN_HEADER.test(name);
}

/** Masks credentials in a URL, a body or a message, by their look and by their label. */
export function redactText(text: string): string {
  const shaped = text
    .replace(RAW_REQUEST_HEAD, maskHeaderLines)
    .replace(SECRET_SHAPES, MASKED_SHAPE);
  if (!ANY_WORD.test(shaped)) return shaped;
  let result = '';
  let kept = 0;
  for (const { 0: label, 1: name = '', 2: separator = '', index } of shaped.matchAll(LABEL)) {
    // In `name="password" value="…"` the telling word comes just before the label.
    const telling = name === 'value' ? shaped.slice(Math.max(0, index - 40), index) : name;
    if (index < kept || !isSecretName(telling)) continue;
    const start = index + label.length;
    // `auth.example.com:8443` is an address, and `</token>` closes a value.
    const before = shaped[index - 1];
    if (before === '/' && separator !== '=') continue;
    if (separator === ':' && /^\d{1,5}(?![\w-])/.test(shaped.slice(start, start + 6))) continue;

    const value = valueAt(shaped, index, start, separator);
    if (!value) continue;
    const quote = /^\\?["']/.exec(value)?.[0] ?? '';
    result += shaped.slice(kept, start) + quote + MASK + quote;
    kept = start + value.length;
  }
  return result + shaped.slice(kept);
}

function maskHeaderLines(head: string): string {
  return head.replaceAll(/^([\w-]+):.+/gm, (line, name: string) =>
    isPlainHeader(name) ? line : `${name}: ${MASK}`,
  );
}

function valueAt(text: string, label: number, start: number, separator: string) {
  if (text[start] === '[' || text[start] === '{') return text.slice(start, nestedEnd(text, start));
  const read = (pattern: RegExp) => {
    pattern.lastIndex = start;
    return pattern.exec(text)?.[0];
  };
  return read(QUOTED) ?? read(bareValue(text, label, separator));
}

/** Where the array or object that opens at `start` closes. */
function nestedEnd(text: string, start: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(BRACKET_OR_STRING)) {
    if (token === '[' || token === '{') depth++;
    else if ((token === ']' || token === '}') && --depth === 0) return start + index + 1;
  }
  return text.length;
}

/** How far a value with no quotes runs depends on the syntax that it is in. */
function bareValue(text: string, label: number, separator: string): RegExp {
  if (separator.endsWith('>')) return /\s*<!\[CDATA\[[^]*?(?:\]\]>|$)|[^<]+/y;
  if (/^\\?["']?\r?\n(?:Content-|\r?\n$)/.test(separator)) return /[^\r\n]+/y;
  if (/=|%/.test(separator)) return /[^&\r\n]+/y;
  if (/["']/.test(separator)) return /[^,}\r\n]+/y;
  // In YAML it takes in the lines that are indented further than its name.
  const indent = text.slice(text.lastIndexOf('\n', label) + 1, label + 1).search(/[^ -]|$/);
  return new RegExp(`[^\\r\\n]+(?:\\r?\\n {${indent + 1}}[^\\r\\n]*)*`, 'y');
}

/** `redactText`, cut to a length that suits a record. */
export function redactLine(text: string): string {
  if (text.length <= MAX_TEXT) return redactText(text);
  // Cut after masking, with a margin, so that a credential across the cut is still recognised.
  return `${redactText(text.slice(0, 2 * MAX_TEXT)).slice(0, MAX_TEXT)}… (${text.length} characters)`;
}

/** A quoted value of some length under a telling name, as token endpoints and login forms give. */
const LABELLED_VALUE = new RegExp(
  `(?:${SECRET_WORDS})[\\w-]{0,20}(?:["']\\s?:\\s?["']|=|>|["'] (?:value|content)=["'])[\\w.~+/%=!@#$*-]{6}`,
  'i',
);

/** Whether a response seems to hand out a credential. Stricter than masking, which errs the other way. */
export function hasCredentials(text: string): boolean {
  return LABELLED_VALUE.test(text) || text.search(SECRET_SHAPES) >= 0;
}
