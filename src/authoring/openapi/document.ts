import { parse } from 'yaml';
import { parseJsonc } from '../../config/jsonc.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { parseJson } from '../../schema/coerce.ts';
import { pointedAt, recordIn } from '../../schema/json-value.ts';
import { Unsupported } from '../imported.ts';

/** An object of the document. Nothing about its members is taken on trust. */
export type Node = Record<string, unknown>;

export const textOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';

/** Takes a flag in quotes too. */
export function flagOf(value: unknown): boolean | undefined {
  const flag = typeof value === 'string' ? parseJson(value) : value;
  return typeof flag === 'boolean' ? flag : undefined;
}

const MAX_HOPS = 50;
const YAML_OPTIONS = {
  merge: true,
  logLevel: 'error',
  // The check for repeated keys takes quadratic time.
  uniqueKeys: false,
  // Bundlers write an alias for each use of a shared part. The parser's own limit is 100.
  maxAliasCount: 10_000,
} as const;

export function parseOpenApi(text: string): Node {
  const refuse = (why: string) => new Failure('INVALID_ARGUMENTS', why);
  let document: Node;
  try {
    document = recordIn(
      parseJson(text) ?? withComments(text) ?? parse(text.replaceAll(/\r\n?/g, '\n'), YAML_OPTIONS),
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
  if (!/^\s*[{/]/.test(text)) return undefined;
  const { value, faults } = parseJsonc(text);
  return faults.length === 0 ? value : undefined;
}

/** Follows `$ref`s. What stands beside one, such as a description, outranks what it points to. */
export function resolve(document: Node, value: unknown): Node {
  let node = recordIn(value);
  for (let hops = 0; typeof node.$ref === 'string'; hops++) {
    const { $ref, ...beside } = node;
    if (hops === MAX_HOPS) throw new Unsupported(`${$ref} leads only to itself.`);
    node = { ...recordIn(targetOf(document, $ref)), ...beside };
  }
  return node;
}

function targetOf(document: Node, reference: string): unknown {
  if (!reference.startsWith('#')) {
    throw new Unsupported(`${reference} is in another file. Bundle the document into one first.`);
  }
  const value = pointedAt(document, reference);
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
