import { oneLine } from '../../contract/text.ts';
import { hasCredentials, redactText } from '../../policy/redact.ts';
import { textsIn } from '../../schema/json-value.ts';
import {
  type Attachment,
  type Converted,
  type ConvertOptions,
  checkMethod,
  convertEach,
  type Draft,
  Unsupported,
} from '../imported.ts';
import { bodyOf, graphqlBody, heldCredential } from './body.ts';
import { type Claim, type Credentials, credentialsOfFile } from './credentials.ts';
import { fieldOf, headersOf } from './headers.ts';
import { type Inputs, inputsOf, VARIABLE } from './inputs.ts';
import { type Block, parseHttpFile } from './parse.ts';
import { urlOf } from './url.ts';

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

/** A title or a comment, less any word that may be a credential. */
function prose(text: string, isCredential: (word: string) => boolean): string {
  const words = redactText(text).split(' ');
  return oneLine(words.filter((word) => !isCredential(word)).join(' '), 500);
}

function draftOf(block: Block, inputs: Inputs, hostVariables: Set<string>): Draft {
  if (block.method === 'CURL') throw new Unsupported('It is a curl command.');
  const fields = block.headers.map(fieldOf);
  const field = (name: string) => fields.find(([each]) => each.toLowerCase() === name)?.[1];
  const isGraphql = block.method === 'GRAPHQL' || /^graphql$/i.test(field('x-request-type') ?? '');
  const method = isGraphql ? 'POST' : block.method;
  checkMethod(method);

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
  const noRedirect = block.directives.some(([name]) => name === 'no-redirect');
  const http = { method, url, headers, body, follow_redirects: noRedirect ? false : undefined };
  if (textsIn(http).some(hasCredentials)) throw heldCredential();

  const request = `${method} ${origin}${path}`;
  const sentences = [block.title, ...block.comments].filter(Boolean).join('. ');
  // Some end with a full stop of their own.
  const description = prose(sentences, inputs.isCredential).replaceAll('.. ', '. ');
  const name = prose(nameOf(block), inputs.isCredential);
  return {
    name: /[a-z]/i.test(name) ? name : `${method} ${path.replaceAll('{{', 'by ')}`,
    request,
    description: description || request,
    input: inputs.usedIn(http),
    http,
    credential,
    notes: [...inputs.notes, ...(block.hasScript ? ['Its scripts are not run.'] : [])],
  };
}
