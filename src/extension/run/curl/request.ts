import { oneLine } from '../../../contract/text.ts';
import { HTTP_METHODS } from '../../../policy/rule.ts';
import { parseJson } from '../../../schema/coerce.ts';
import { parseHeader } from '../../commands/inputs.ts';
import { formFields, isData, isForm, joinData, unreadFile, urlEncoded } from './body.ts';
import { type Option, readOptions } from './options.ts';
import { commandLine } from './words.ts';

/** A call of http_request, and what the user should know before it is made. */
export interface Request {
  arguments: {
    url: string;
    method?: string;
    headers?: Record<string, string>;
    body?: unknown;
    timeout?: number;
    follow_redirects?: boolean;
  };
  notes: string[];
  /** Texts in the arguments that stand in for a value. */
  blanks: string[];
}

const FORM = 'application/x-www-form-urlencoded';
const JSON_TYPE = 'application/json';

/** The request that curl would make. Throws an error that tells the user why there is none. */
export function curlRequest(text: string): Request {
  const line = commandLine(text);
  if (line.words.some((word) => /^[“”‘’–—]/.test(word)))
    throw new Error(
      'The command has typographic quotes or dashes. Type plain ones in their place.',
    );
  const { options, notes } = readOptions(line.words);
  const last = (name: string) => options.findLast((option) => option.name === name)?.value;
  const has = (name: string) => last(name) !== undefined;

  const pieces = options.filter(isData);
  const parts = options.filter(isForm);
  if (pieces.length > 0 && parts.length > 0) throw new Error('Give --data or --form, not both.');
  const data = pieces.length > 0 ? joinData(pieces, line.input) : undefined;
  const body = parts.length > 0 ? formFields(parts) : has('get') ? undefined : data;
  const query = options
    .filter(({ name }) => name === 'url-query')
    .map((option) => (option.value.startsWith('+') ? option.value.slice(1) : urlEncoded(option)));

  const headers = headersOf(options, line.blanks);
  const isJson = typeof body === 'string' && /^\s*[[{]/.test(body) && parseJson(body) !== undefined;
  const stated = headers.get('content-type')?.[1];
  if (stated === undefined && body !== undefined) {
    const type = parts.length > 0 ? 'multipart/form-data' : isJson ? JSON_TYPE : FORM;
    headers.set('content-type', ['Content-Type', type]);
    if (isJson)
      notes.push('The body is JSON, so it is labelled as JSON. curl would call it a form.');
  } else if (isJson && stated?.toLowerCase().startsWith(FORM)) {
    notes.push('Content-Type says a form, so the members of a JSON body are sent as its fields.');
  }

  const implied = has('head') ? 'HEAD' : body === undefined ? 'GET' : 'POST';
  const sent = [...headers.values()].filter(([, value]) => value !== undefined);
  const blanks = [...new Set(line.blanks)];
  if (blanks.length > 0) notes.push('Variables and commands in the text are not evaluated.');
  return {
    arguments: {
      url: urlOf(options, has('get') && data ? [data] : query),
      method: methodOf(last('request') ?? implied),
      ...(sent.length > 0 && { headers: Object.fromEntries(sent) as Record<string, string> }),
      ...(body && { body }),
      ...timeoutOf(last('max-time')),
      follow_redirects: has('location'),
    },
    notes: [...new Set([...line.notes, ...notes])],
    blanks,
  };
}

function urlOf(options: Option[], query: string[]): string {
  const [given, other] = options.filter(({ name }) => name === 'url').map(({ value }) => value);
  if (!given) throw new Error('The command has no URL.');
  if (other !== undefined)
    throw new Error('The command has more than one URL. Is a value missing its quotes?');
  const scheme = /^([a-z][a-z\d+.-]*):\/\//i.exec(given)?.[1];
  if (scheme && !/^https?$/i.test(scheme))
    throw new Error(`Only http and https are supported, not ${oneLine(scheme, 20)}.`);

  // Browsers escape brackets, which curl would take for a range of URLs.
  const globs = !options.some(({ name }) => name === 'globoff');
  const plain = globs ? given.replaceAll(/\\([[\]{}])/g, '$1') : given;
  // A blank at the start may hold the scheme.
  const url = scheme || /^[$`{]/.test(plain) ? plain : `http://${plain}`;
  if (query.length === 0) return url;
  const [base = ''] = url.split('#');
  return `${base}${base.includes('?') ? '&' : '?'}${query.join('&')}`;
}

function methodOf(given: string): string {
  const method = HTTP_METHODS.find((known) => known === given.toUpperCase());
  if (method) return method;
  throw new Error(`The method ${oneLine(given, 20)} is not one of ${HTTP_METHODS.join(', ')}.`);
}

function timeoutOf(given: string | undefined): { timeout?: number } {
  if (given !== undefined && !/^\d*\.?\d+$/.test(given))
    throw new Error('--max-time needs a number of seconds.');
  return Number(given) > 0 ? { timeout: Number(given) } : {};
}

/** By lower-case name. A header that the command takes away has no value. */
function headersOf(options: Option[], blanks: string[]) {
  type Headers = Map<string, [name: string, value: string | undefined]>;
  const implied: Headers = new Map();
  const stated: Headers = new Map();
  const imply = (name: string, value: string) => implied.set(name.toLowerCase(), [name, value]);
  const append = (headers: Headers, name: string, value: string | undefined) => {
    const key = name.toLowerCase();
    const earlier = headers.get(key)?.[1];
    const joint = key === 'cookie' ? '; ' : ', ';
    headers.set(key, [name, earlier && value ? earlier + joint + value : value]);
  };

  for (const { name, value } of options) {
    if (name === 'header') append(stated, ...headerOf(value));
    else if (name === 'user') imply('Authorization', basic(value, blanks));
    else if (name === 'oauth2-bearer') imply('Authorization', `Bearer ${value}`);
    else if (name === 'user-agent') imply('User-Agent', value);
    else if (name === 'referer') imply('Referer', value.replace(/;auto$/, ''));
    else if (name === 'range') imply('Range', `bytes=${value}`);
    else if (name === 'json')
      for (const header of ['Content-Type', 'Accept']) imply(header, JSON_TYPE);
    else if (name === 'cookie' && value) {
      if (!value.includes('=')) throw unreadFile(name, value);
      append(implied, 'Cookie', value);
    }
  }
  return new Map([...implied, ...stated]);
}

/** `Name;` sends an empty header, and `Name:` sends none. */
function headerOf(text: string): [name: string, value: string | undefined] {
  if (text.startsWith('@')) throw unreadFile('header', text.slice(1));
  const isEmpty = /^[^:]+;\s*$/.test(text);
  const parsed = parseHeader(isEmpty ? text.replace(';', ':') : text);
  if ('problem' in parsed) throw new Error(`A --header cannot be read. ${parsed.problem}`);
  const [name, value] = parsed.value;
  return [name, isEmpty ? '' : value || undefined];
}

function basic(credentials: string, blanks: string[]): string {
  // Encoded, a blank could be neither seen nor filled in.
  const blank = blanks.find((text) => credentials.includes(text));
  if (blank)
    throw new Error(`--user holds ${oneLine(blank, 60)}, which is not evaluated. Fill it in.`);
  if (!credentials.includes(':'))
    throw new Error('--user needs name:password. For a key with no password, end it with a colon.');
  return `Basic ${Buffer.from(credentials).toString('base64')}`;
}
