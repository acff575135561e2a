import { parse } from 'yaml';
import { parseJsonc } from '../../config/jsonc.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { Unsupported } from '../imported.ts';

/** An object of the document. Nothing about its members is taken on trust. */
export type Node = Record<string, unknown>;

export const nodeOf = (value: unknown): Node => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';

const MAX_HOPS = 50;

export function parseOpenApi(text: string): Node {
  const refuse = (why: string) => new Failure('INVALID_ARGUMENTS', why);
  let document: Node;
  try {
    // The check for repeated keys takes quadratic time.
    const options = { merge: true, uniqueKeys: false, logLevel: 'error' } as const;
    document = nodeOf(
      parseJson(text) ?? withComments(text) ?? parse(text.replaceAll(/\r\n?/g, '\n'), options),
    );
  } catch (error) {
    const [why = ''] = messageOf(error).split(':\n', 1);
    throw refuse(`The document is not valid JSON or YAML: ${why}.`);
  }
  if (document.swagger) throw refuse('This is Swagger 2.0. Convert it to OpenAPI 3 first.');
  if (!/^3(\.|$)/.test(textOf(document.openapi))) {
    throw refuse('This is not an OpenAPI 3 document, and its name does not end in .http or .rest.');
  }
  return document;
}

function withComments(text: string): unknown {
  const { value, faults } = /^\s*[{/]/.test(text)
    ? parseJsonc(text)
    : { value: undefined, faults: [] };
  return faults.length === 0 ? value : undefined;
}

/** Follows `$ref`s. What stands beside one, such as a description, outranks what it points to. */
export function resolve(document: Node, value: unknown): Node {
  let node = nodeOf(value);
  for (let hops = 0; typeof node.$ref === 'string'; hops++) {
    const { $ref, ...beside } = node;
    if (hops === MAX_HOPS) throw new Unsupported(`${$ref} leads only to itself.`);
    node = { ...nodeOf(pointedAt(document, $ref)), ...beside };
  }
  return node;
}

function pointedAt(document: Node, reference: string): unknown {
  if (!reference.startsWith('#')) {
    throw new Unsupported(`${reference} is in another file. Bundle the document into one first.`);
  }
  let value: unknown = reference.startsWith('#/') ? document : undefined;
  for (const segment of reference.split('/').slice(1)) {
    const key = segment
      .replaceAll(/%[2-7][\da-f]/gi, decodeURIComponent)
      .replaceAll('~1', '/')
      .replaceAll('~0', '~');
    value = Array.isArray(value) ? value[Number(key)] : nodeOf(value)[key];
  }
  if (value === undefined) throw new Unsupported(`${reference} is not in the document.`);
  return value;
}

/** Every word of a description costs agents tokens, so it is cut at a sentence near `max`. */
export function brief(value: unknown, max: number): string {
  const text = textOf(value)
    .slice(0, 10 * max)
    .replaceAll(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replaceAll(/<\/?(p|a|br|code|em|strong|ul|li)\b[^<>]*>/g, ' ')
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  if (text.length <= max) return text;
  const end = text.lastIndexOf('. ', max);
  return end > max / 4 ? text.slice(0, end + 1) : `${text.slice(0, max - 1).toWellFormed()}…`;
}
