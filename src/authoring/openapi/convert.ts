import { Failure, messageOf } from '../../contract/failure.ts';
import { HTTP_METHODS } from '../../policy/rule.ts';
import {
  type Attachment,
  type Converted,
  type ConvertOptions,
  convertEach,
  type Draft,
  type Skipped,
  Unsupported,
} from '../imported.ts';
import { brief, listOf, type Node, nodeOf, parseOpenApi, resolve, textOf } from './document.ts';
import { requestBuilder } from './request.ts';

const METHODS = /^(get|put|post|delete|options|head|patch|trace|query)$/;

interface Operation {
  method: string;
  path: string;
  item: Node;
  operation: Node;
}

const labelOf = ({ method, path }: Operation) => `${method} ${path}`;

export function convertOpenApi(text: string, options: ConvertOptions = {}): Converted {
  const document = parseOpenApi(text);
  if (options.server !== undefined && !addressOf(options.server)) {
    throw new Failure('INVALID_ARGUMENTS', 'The server must be an https:// or http:// URL.');
  }
  const unread: Skipped[] = Object.keys(nodeOf(document.webhooks)).map((name) => ({
    request: `Webhook ${name}`,
    reason: 'The API sends it, and does not take it.',
  }));
  const paths = Object.entries(nodeOf(document.paths)).filter(([path]) => !path.startsWith('x-'));
  const operations = paths.flatMap(([path, written]) => {
    try {
      const item = resolve(document, written);
      return Object.keys(item)
        .filter((key) => METHODS.test(key))
        .map((key) => ({ method: key.toUpperCase(), path, item, operation: nodeOf(item[key]) }));
    } catch (error) {
      unread.push({ request: path, reason: messageOf(error) });
      return [];
    }
  });
  const { drafts, skipped } = convertEach(operations, labelOf, (operation) =>
    draftOf(document, operation, options),
  );
  return {
    title: brief(nodeOf(document.info).title, 80),
    servers: addressesOf(document.servers, options),
    drafts,
    skipped: [...skipped, ...unread],
  };
}

function draftOf(document: Node, found: Operation, options: ConvertOptions): Draft {
  const { method, path, item, operation } = found;
  if (!HTTP_METHODS.some((known) => known === method)) {
    throw new Unsupported(`Tools do not send ${method}.`);
  }
  const { input, query, headers, notes, addParameters, addBody } = requestBuilder(document);
  const credential = credentialOf(document, operation.security ?? document.security, notes);

  // The operation's own come last, and so replace the path's.
  const parameters = new Map(
    [...listOf(item.parameters), ...listOf(operation.parameters)]
      .map((written) => resolve(document, written))
      .map((parameter) => [keyOf(parameter.in, parameter.name), parameter]),
  );
  parameters.delete(keyOf('header', credential?.header));
  parameters.delete(keyOf('query', credential?.query));
  const rest = addParameters(path.replace(/^\/?/, '/'), [...parameters.values()]);
  const body = /^(GET|HEAD)$/.test(method) ? undefined : addBody(operation.requestBody);
  const accept = acceptOf(document, operation);
  if (accept) headers.Accept = accept;

  const title = brief(operation.summary, 100);
  const detail = brief(operation.description, 500);
  const sentences = [
    operation.deprecated === true && 'Deprecated.',
    title && !detail.startsWith(title) && title.replace(/(?<![.!?])$/, '.'),
    detail,
  ];
  return {
    name: textOf(operation.operationId) || `${method} ${path.replaceAll('{', 'by {')}`,
    request: labelOf(found),
    title: title || undefined,
    description: sentences.filter(Boolean).join(' ') || labelOf(found),
    input,
    http: { method, url: serverOf(document, found, options) + rest, query, headers, body },
    credential,
    notes,
  };
}

function keyOf(place: unknown, name: unknown): string {
  return `${textOf(place)} ${place === 'header' ? textOf(name).toLowerCase() : textOf(name)}`;
}

/** JSON, where the API offers a choice. */
function acceptOf(document: Node, { responses }: Node): string | undefined {
  const [, success] =
    Object.entries(nodeOf(responses)).find(([code]) => code.startsWith('2')) ?? [];
  try {
    const types = Object.keys(nodeOf(resolve(document, success).content));
    return types.length > 1 ? types.find((type) => /^[\w.+/-]+json$/.test(type)) : undefined;
  } catch {
    // The request is whole without it.
    return undefined;
  }
}

/** `options.server` stands in for the document's servers. An operation may still name its own. */
function serverOf(document: Node, { item, operation }: Operation, options: ConvertOptions): string {
  const [usual] = addressesOf(document.servers, options);
  const chosen = addressOf(options.server ?? '') ?? usual;
  const own = [operation.servers, item.servers].find((servers) => listOf(servers).length > 0);
  const [address = chosen] = addressesOf(own, options, chosen);
  if (!address) throw new Unsupported('The document names no absolute server URL. Give one.');
  // Whoever points the tools at a test server wants none of them left on the real one.
  const stands = !chosen || chosen === usual || new URL(address).origin === new URL(chosen).origin;
  return stands ? address : chosen;
}

/** Variables are filled in now, so that no agent has a say in the host. */
function addressesOf(servers: unknown, { variables = {} }: ConvertOptions, base?: string) {
  return listOf(servers).flatMap((server) => {
    const declared = nodeOf(nodeOf(server).variables);
    const url = textOf(nodeOf(server).url).replaceAll(/\{([^{}]+)\}/g, (whole, name: string) => {
      const { default: fallback, enum: options } = nodeOf(declared[name]);
      const value = Object.hasOwn(variables, name) ? variables[name] : fallback;
      return (value ?? options) === undefined ? whole : textOf(value ?? listOf(options)[0]);
    });
    return addressOf(url.replace(/^\/\//, 'https://'), base) ?? [];
  });
}

/** With no credentials, query or final slash. */
function addressOf(text: string, base?: string): string | undefined {
  const url = /[{}]/.test(text) ? null : URL.parse(text, base);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** The first way to sign in that one secret can serve. A token is preferred to a password. */
function credentialOf(document: Node, security: unknown, notes: string[]): Attachment | undefined {
  const choices = listOf(security).map((choice) => Object.keys(nodeOf(choice)));
  if (choices.every((names) => names.length === 0)) return undefined;
  if (choices.some((names) => names.length === 0)) {
    notes.push('It may be called with a credential, and has none.');
    return undefined;
  }
  const schemes = nodeOf(nodeOf(document.components).securitySchemes);
  const usable = choices.flatMap(([name = '', ...more]) =>
    more.length > 0 ? [] : (attachmentOf(resolve(document, schemes[name])) ?? []),
  );
  const found = usable.find(({ user }) => user === undefined) ?? usable[0];
  if (found) return found;
  const needs = choices.map((names) => names.join(' and ')).join(' or ');
  throw new Unsupported(`It signs in with ${needs}, which one secret cannot do.`);
}

function attachmentOf({ type, scheme, in: place, name }: Node): Attachment | undefined {
  const kind = textOf(type === 'http' ? scheme : type).toLowerCase();
  if (['bearer', 'oauth2', 'openidconnect'].includes(kind)) return {};
  if (kind === 'basic') return { user: '' };
  if (kind !== 'apikey' || !textOf(name)) return undefined;
  if (place === 'cookie') return { header: 'Cookie', prefix: `${textOf(name)}=` };
  return place === 'query' ? { query: textOf(name) } : { header: textOf(name) };
}
