import { MASK } from '../../policy/redact.ts';
import { HTTP_METHODS } from '../../policy/rule.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { argumentsOf, asText, describeGaps, fieldsOf, requestedUrl } from './recorded.ts';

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

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** The tool drops these too. */
const FRAMING = /^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;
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
  const isBlank = (method === 'GET' || method === 'HEAD') && asText(input.body ?? {}) === '{}';
  const body = isBlank ? undefined : bodyOf(input.body, headers.get('content-type'));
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

function bodyOf(given: unknown, stated: string | undefined): Body | undefined {
  if (given === undefined || given === '') return undefined;
  const value =
    typeof given === 'string' && /^\s*[[{]/.test(given) ? (parseJson(given) ?? given) : given;
  const type =
    stated ?? (typeof value === 'string' ? 'text/plain; charset=utf-8' : 'application/json');
  if (isRecord(value) && /^multipart\/form-data/i.test(type)) return multipart(value);

  const isForm = isRecord(value) && /^application\/x-www-form-urlencoded/i.test(type);
  const text = isForm ? new URLSearchParams(fieldsOf(value)).toString() : asText(given);
  return text.search(UNPASTABLE) < 0
    ? { type, options: [['--data-raw', text]] }
    : { type, options: [['--data-binary', '@-']], input: text };
}

/** curl takes a file from the disk, and an agent must not choose which. */
function multipart(fields: Record<string, unknown>): Body {
  const isFile = (item: unknown) => isRecord(item) && typeof item.filename === 'string';
  const files = Object.keys(fields).filter((name) => [fields[name]].flat().some(isFile));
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
