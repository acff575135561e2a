import { oneLine } from '../../contract/text.ts';
import { hasCredentials, isPlainHeader, isSecretName, redactText } from '../../policy/redact.ts';
import { HTTP_METHODS } from '../../policy/rule.ts';
import {
  type Attachment,
  type Converted,
  type ConvertOptions,
  convertEach,
  type Draft,
  Unsupported,
} from '../imported.ts';
import { bodyOf, graphqlBody, guarded, guardedPairs, heldCredential } from './body.ts';
import { type Credentials, credentialsOfFile } from './credentials.ts';
import { type Inputs, inputsOf, VARIABLE } from './inputs.ts';
import { type Block, parseHttpFile } from './parse.ts';

/** Names that surely carry the API's credential. One that only may, such as `code`, is an input. */
const CREDENTIAL =
  /^(cookie|key|appid|(x-)?(auth|token))$|(api|access|auth|private|subscription|functions)[-_]?(key|token|secret)$/i;
const NOT_SENT = /^(host|content-length|x-request-type)$/i;

/** Takes a credential for the tool's one secret. False if another has been taken. */
type Claim = (attachment: Attachment, value: string) => boolean;

export function convertHttpFile(text: string, { variables = {} }: ConvertOptions = {}): Converted {
  const hostVariables = new Set<string>();
  const credentials = credentialsOfFile();
  const blocks = parseHttpFile(text);
  const convertAll = () =>
    convertEach(
      blocks,
      (block) => labelOf(block, credentials),
      (block) => draftOf(block, inputsOf(block, variables, credentials), hostVariables),
    );
  // The first pass learns the credentials, which an earlier request may hold under no telling name.
  convertAll();
  return { ...convertAll(), hostVariables: [...hostVariables] };
}

/** Never the line itself, which may hold a credential. */
function labelOf(block: Block, credentials: Credentials): string {
  const name = prose(nameOf(block), credentials.areIn);
  return `Line ${block.line}${name && ` (${name})`}`;
}

function nameOf({ directives, title }: Block): string {
  return directives.find(([name]) => name === 'name')?.[1] ?? title;
}

function prose(text: string, isCredential: (word: string) => boolean): string {
  const words = redactText(text).split(' ');
  return oneLine(words.filter((word) => !isCredential(word)).join(' '), 500);
}

function draftOf(block: Block, inputs: Inputs, hostVariables: Set<string>): Draft {
  if (block.method === 'CURL') throw new Unsupported('It is a curl command.');
  const fields = block.headers.map((line): [string, string] => {
    const [, name, value = ''] = /^([\w!#$%&'*+.^`|~-]+)\s*:\s*(.*)$/.exec(line) ?? [];
    if (name) return [name, value];
    throw new Unsupported(
      'A line after its URL is not a header. A body needs a blank line before it.',
    );
  });
  const field = (name: string) => fields.find(([each]) => each.toLowerCase() === name)?.[1];
  const isGraphql = block.method === 'GRAPHQL' || /^graphql$/i.test(field('x-request-type') ?? '');
  const method = isGraphql ? 'POST' : block.method;
  if (!HTTP_METHODS.some((known) => known === method)) {
    throw new Unsupported(`It starts with none of ${HTTP_METHODS.join(', ')}.`);
  }

  let credential: Attachment | undefined;
  const claim: Claim = (attachment, value) => {
    inputs.remember(value);
    credential ??= attachment;
    return credential === attachment;
  };
  const headers = headersOf(fields, inputs, claim);
  const { origin, path, url } = urlOf(block.target, field('host'), inputs, claim);
  for (const [, name = ''] of origin.matchAll(VARIABLE)) hostVariables.add(name);

  const typeName = Object.keys(headers).find((name) => /^content-type$/i.test(name));
  const type = headers[typeName ?? ''] ?? '';
  const body = isGraphql ? graphqlBody(block.body, inputs) : bodyOf(block.body, type, inputs);
  if (isGraphql) headers[typeName ?? 'Content-Type'] = 'application/json';
  if (typeName && typeof body === 'object') headers[typeName] = 'multipart/form-data';
  const stays = block.directives.some(([name]) => name === 'no-redirect');
  const http = { method, url, headers, body, follow_redirects: stays ? false : undefined };
  if (textsIn(http).some(hasCredentials)) throw heldCredential();

  const request = `${method} ${origin}${path}`;
  const description = prose(
    [block.title, ...block.comments].filter(Boolean).join('. '),
    inputs.isCredential,
  );
  const name = prose(nameOf(block), inputs.isCredential);
  return {
    name: /[a-z]/i.test(name) ? name : `${method} ${path.replaceAll('{{', 'by ')}`,
    request,
    description: description.replaceAll('.. ', '. ') || request,
    input: inputs.usedIn(http),
    http,
    credential,
    notes: [...inputs.notes, ...(block.hasScript ? ['Its scripts are not run.'] : [])],
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [];
}

function headersOf(fields: [string, string][], inputs: Inputs, claim: Claim) {
  const headers: Record<string, string> = {};
  const isAuthorization = ([name]: [string, string]) => Number(/^authorization$/i.test(name));
  for (const [name, written] of fields.toSorted(
    (a, b) => isAuthorization(b) - isAuthorization(a),
  )) {
    if (NOT_SENT.test(name)) continue;
    const value = inputs.expand(written, true);
    const attachment = isAuthorization([name, value])
      ? authorizationOf(value)
      : CREDENTIAL.test(name) && { header: name };
    if (attachment && claim(attachment, value)) continue;
    const safe = isPlainHeader(name) ? value : guarded(name, value, inputs);
    headers[name] = Object.hasOwn(headers, name) ? `${headers[name]}, ${safe}` : safe;
  }
  return headers;
}

function authorizationOf(value: string): Attachment {
  const [, scheme = ''] = /^([a-z][\w-]{1,20})\s+\S/i.exec(value) ?? [];
  if (/^(digest|aws|aws4-.*|ntlm|negotiate|cognito)$/i.test(scheme)) {
    throw new Unsupported(`It signs in with ${scheme}, which a secret cannot do.`);
  }
  if (/^bearer$/i.test(scheme)) return {};
  // The name is left for the user too: many APIs take their key as the name.
  if (/^basic$/i.test(scheme)) return { user: '' };
  return { header: 'Authorization', ...(scheme && { prefix: `${scheme} ` }) };
}

function urlOf(target: string, host: string | undefined, inputs: Inputs, claim: Claim) {
  const whole = target.startsWith('/') && host ? host + target : target;
  const [, start = '', rest = ''] = /^((?:[^/?]*:\/\/)?[^/?]*)(.*)$/s.exec(whole) ?? [];
  const expanded = inputs.expand(start, true) + inputs.expand(rest);
  // Both clients take a bare host for plain HTTP, but for port 443.
  const scheme = /^[^/]*:443(\/|$)/.test(expanded) ? 'https://' : 'http://';
  const hasScheme = /^[^/]*:\/\/|^\{\{[\w-]+\}\}(?![.:])/.test(expanded);
  const [, lead = '', login, authority = '', path = '', query] =
    /^([^/]*:\/\/)?([^/?]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?/s.exec(
      hasScheme ? expanded : scheme + expanded,
    ) ?? [];
  const origin = lead + authority;
  const isHttp = /^https?:\/\/./i.test(origin) && URL.canParse(origin.replaceAll(VARIABLE, '1'));
  if (!isHttp && (lead || !origin.startsWith('{{'))) {
    throw new Unsupported('It has no absolute https:// or http:// URL.');
  }
  if (login && !claim({ user: '' }, login.slice(login.indexOf(':') + 1, -1)))
    inputs.notes.push('The login in its URL is left out.');

  const pairs = (query?.split('&') ?? []).filter((pair) => {
    const [name = ''] = pair.split('=', 1);
    return !(
      pair.includes('=') &&
      CREDENTIAL.test(name) &&
      claim({ query: name }, pair.slice(name.length))
    );
  });
  const safePath = path
    .split('/')
    .map((segment, index, all) => {
      const isLabelled = isSecretName(all[index - 1] ?? '') && /\d/.test(segment);
      const isRisky = inputs.isCredential(segment) || (isLabelled && segment.length > 7);
      return isRisky ? inputs.conceal('id', segment) : segment;
    })
    .join('/');
  const search = pairs.length > 0 ? `?${guardedPairs(pairs, inputs)}` : '';
  return { origin, path: safePath, url: origin + safePath + search };
}
