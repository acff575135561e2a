import { HEADER_NAME } from '../../contract/header.ts';
import { type BodyForm, bodyFormOf, FRAMING, isFilePart } from '../../contract/http-input.ts';
import { MASK } from '../../policy/redact.ts';
import { HTTP_METHODS } from '../../policy/rule.ts';
import { asText } from '../../schema/json-value.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { argumentsOf, describeGaps, fieldsOf, requestedUrl } from './recorded.ts';

export interface Curl {
  /** For a POSIX shell. */
  command: string;
  /** Sentences on how it differs from the call. */
  remarks: string[];
}

type Option = [flag: string, value?: string];

interface Body {
  type?: string;
  options: Option[];
  /** Piped to curl. */
  input?: string;
  remark?: string;
}

/** A terminal acts on these as they are pasted, even inside quotes, or shows other text. */
const UNPASTABLE = /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu;

/**
 * The command that repeats an `http_request`. It is made from the audit, so it holds no credential.
 * Every part may be an agent's, so none can end its quotes, become an option or name a local file.
 */
export function toCurl(call: AuditedCall): Curl {
  const input = argumentsOf(call);
  const url = requestedUrl(call);
  const method = HTTP_METHODS.find((known) => known === (input.method ?? 'GET'));
  if (!url || !method) throw new Error('This call is not a valid HTTP request.');

  const headers = headersOf(input.headers);
  if (url.username && !headers.has('authorization')) headers.set('authorization', MASK);
  url.username = url.password = '';
  const body = bodyOf(input.body, bodyFormOf(method, input.body, headers.get('content-type')));
  if (body?.type) headers.set('content-type', body.type);
  else if (body) headers.delete('content-type');

  const options: Option[] = [['--globoff'], ['--compressed']];
  if (input.follow_redirects !== false) options.push(['--location']);
  // Naming the method that curl would choose anyway makes it keep that method through a redirect.
  if (method === 'HEAD') options.push(['--head']);
  else if (method !== (body?.options.length ? 'POST' : 'GET')) options.push(['--request', method]);
  for (const [name, value] of headers)
    options.push(['--header', value ? `${name}: ${value}` : `${name};`]);
  options.push(...(body?.options ?? []));

  const words = options.map(([flag, value]) =>
    value === undefined ? ` ${flag}` : ` \\\n  ${flag} ${quoted(value)}`,
  );
  const pipe = body?.input === undefined ? '' : `printf %b ${quoted(escaped(body.input))} |\n  `;
  const { secret, ...sent } = input;
  const remarks = [
    describeGaps(sent),
    Boolean(secret) && `It does not carry the secret ${asText(secret)}.`,
    body?.remark,
  ];
  return {
    command: `${pipe}curl ${quoted(url.href)}${words.join('')}`,
    remarks: remarks.filter((remark) => typeof remark === 'string'),
  };
}

function headersOf(given: unknown): Map<string, string> {
  const headers = new Map<string, string>();
  for (const [typed, text] of fieldsOf(given)) {
    const [name, value] = [typed.trim().toLowerCase(), text.trim()];
    if (!HEADER_NAME.test(name) || value.includes('\n'))
      throw new Error('This call has a header that HTTP forbids.');
    if (FRAMING.test(name)) continue;
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  return headers;
}

function bodyOf(given: unknown, form: BodyForm): Body | undefined {
  if (form.kind === 'none') return undefined;
  if (form.kind === 'multipart') return multipart(form.fields);
  const { type } = form;
  const text =
    form.kind === 'form' ? new URLSearchParams(fieldsOf(form.fields)).toString() : asText(given);
  return text.search(UNPASTABLE) < 0
    ? { type, options: [['--data-raw', text]] }
    : { type, options: [['--data-binary', '@-']], input: text };
}

/** curl takes a file from the disk, and an agent must not choose which. */
function multipart(fields: Record<string, unknown>): Body {
  const files = Object.keys(fields).filter((name) => [fields[name]].flat().some(isFilePart));
  const plain = fieldsOf(fields).filter(([name]) => !files.includes(name));
  return {
    options: plain.map(([name, value]) => ['--form-string', `${name}=${value}`]),
    remark: files.length > 0 ? `Add the files of ${files.join(', ')} with --form.` : undefined,
  };
}

/** For `printf %b`. */
function escaped(text: string): string {
  const octal = (byte: number) => `\\0${byte.toString(8).padStart(3, '0')}`;
  const bytesOf = (character: string) => [...Buffer.from(character)].map(octal).join('');
  return text.replaceAll('\\', bytesOf).replace(UNPASTABLE, bytesOf);
}

/** A backslash goes outside the quotes wherever fish would read it as an escape. */
function quoted(text: string): string {
  if (text.search(UNPASTABLE) >= 0)
    throw new Error('This call has a control character that is not safe to paste in a terminal.');
  return `'${text.replaceAll(/'|\\(?=['\\]|$)/g, String.raw`'\$&'`)}'`;
}
