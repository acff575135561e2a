import { Failure, messageOf } from '../../contract/failure.ts';
import { listIn, recordIn } from '../../schema/json-value.ts';
import {
  type Converted,
  type ConvertOptions,
  checkMethod,
  convertEach,
  type Draft,
  type Skipped,
} from '../imported.ts';
import { brief, flagOf, type Node, parseOpenApi, resolve, textOf } from './document.ts';
import { requestBuilder } from './request.ts';
import { credentialOf } from './security.ts';
import { addressesOf, addressOf, serverOf } from './servers.ts';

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
  const unread: Skipped[] = Object.keys(recordIn(document.webhooks)).map((name) => ({
    request: `Webhook ${name}`,
    reason: 'The API sends it, and does not take it.',
  }));
  const paths = Object.entries(recordIn(document.paths)).filter(([path]) => !path.startsWith('x-'));
  const operations = paths.flatMap(([path, written]) => {
    try {
      const item = resolve(document, written);
      return Object.keys(item)
        .filter((key) => METHODS.test(key))
        .map((key) => ({ method: key.toUpperCase(), path, item, operation: recordIn(item[key]) }));
    } catch (error) {
      unread.push({ request: path, reason: messageOf(error) });
      return [];
    }
  });
  const { drafts, skipped } = convertEach(operations, labelOf, (operation) =>
    draftOf(document, operation, options),
  );
  return {
    title: brief(recordIn(document.info).title, 80),
    servers: addressesOf(document.servers, options),
    drafts,
    skipped: [...skipped, ...unread],
  };
}

function draftOf(document: Node, found: Operation, options: ConvertOptions): Draft {
  const { method, path, item, operation } = found;
  checkMethod(method);
  const { input, query, headers, notes, addParameters, addBody } = requestBuilder(document);
  const credential = credentialOf(document, operation.security ?? document.security, notes);

  // The operation's own come last, and so replace the path's.
  const parameters = new Map(
    [...listIn(item.parameters), ...listIn(operation.parameters)]
      .map((written) => resolve(document, written))
      .map((parameter) => [keyOf(parameter.in, parameter.name), parameter]),
  );
  parameters.delete(keyOf('header', credential?.header));
  parameters.delete(keyOf('query', credential?.query));
  const rest = addParameters(path.replace(/^\/?/, '/'), [...parameters.values()]);
  const takesBody = method !== 'GET' && method !== 'HEAD';
  const body = takesBody ? addBody(operation.requestBody) : undefined;
  if (!takesBody && operation.requestBody)
    notes.push(`Its body is left out, as it is a ${method}.`);
  const accept = acceptOf(document, operation);
  if (accept) headers.Accept = accept;

  const title = brief(operation.summary, 100);
  const detail = brief(operation.description, 500);
  const sentences = [
    flagOf(operation.deprecated) && 'Deprecated.',
    title && !detail.startsWith(title) && title.replace(/(?<![.!?])$/, '.'),
    detail,
  ];
  return {
    name: textOf(operation.operationId) || `${method} ${path.replaceAll('{', 'by {')}`,
    request: labelOf(found),
    title: title || undefined,
    description: sentences.filter(Boolean).join(' ') || labelOf(found),
    input,
    http: {
      method,
      url: serverOf(document, [operation.servers, item.servers], options) + rest,
      query,
      headers,
      body,
    },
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
    Object.entries(recordIn(responses)).find(([code]) => code.startsWith('2')) ?? [];
  try {
    const types = Object.keys(recordIn(resolve(document, success).content));
    return types.length > 1 ? types.find((type) => /^[\w.+/-]+json$/.test(type)) : undefined;
  } catch {
    // The request is whole without it.
    return undefined;
  }
}
