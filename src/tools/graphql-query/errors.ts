import { parseJson } from '../../schema/coerce.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { JsonDocument } from '../shape/json/document.ts';
import { parseQuery, selectJson } from '../shape/json/select.ts';
import { clip, weigh } from '../shape/page.ts';
import type { ShapeContext, Text } from '../shape/text.ts';

export interface Errors {
  /** A line for each of the first. */
  errors?: string[];
  error_count?: number;
}

const MAX_LISTED = 20;
const MAX_LINE_BYTES = 600;

/**
 * The errors of a response, which often come after all of its data. Rejects with the reason if it
 * cannot be read as JSON.
 */
export async function errorsIn(
  response: Text,
  room: number,
  context: ShapeContext,
): Promise<Errors> {
  const json = await selectJson(response, parseQuery('$.errors'), context);
  if (!json) return {};
  const document = new JsonDocument(json, Infinity);
  const kind = document.kind(document.root);
  const errors: string[] = [];
  let count = 0;

  function list(value: number): void {
    if (count++ !== errors.length || count > MAX_LISTED) return;
    const line = clip(lineFor(document.source(value).toString()), Math.min(room, MAX_LINE_BYTES));
    if (count === 1 || weigh([...errors, line]) <= room) errors.push(line);
  }

  if (kind === 'array') document.each(document.root, list);
  // Gateways in front of an API give a lone message under the same name.
  else if (kind === 'object' || kind === 'string') list(document.root);
  return count > 0 ? { errors, error_count: count } : {};
}

/** Such as `FORBIDDEN: Not yours (at repo.issues.0, line 2, column 5)`. */
function lineFor(json: string): string {
  const error = parseJson(json);
  if (typeof error === 'string') return error;
  if (!isRecord(error) || typeof error.message !== 'string') return json;

  const { message, path, locations, extensions, type } = error;
  const code = (isRecord(extensions) ? extensions.code : undefined) ?? type;
  const at: unknown = Array.isArray(locations) && locations[0];
  const places = [
    Array.isArray(path) && path.filter((key) => typeof key !== 'object').join('.'),
    isRecord(at) && `line ${JSON.stringify(at.line)}, column ${JSON.stringify(at.column)}`,
  ].filter(Boolean);
  const where = places.length > 0 ? ` (at ${places.join(', ')})` : '';
  return `${typeof code === 'string' ? `${code}: ` : ''}${message}${where}`;
}
