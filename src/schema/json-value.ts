import { isRecord, type Place } from './json-schema.ts';

/* Reads JSON whose shape is not known: settings as they were typed, or someone else's document. */

export const recordIn = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A string as it is, and anything else as JSON. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** Every string and number, at any depth. */
export function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [];
}

/** Undefined if nothing is there. What an object only inherits is not there. */
export function valueAt(root: unknown, place: Place): unknown {
  let value = root;
  for (const key of place) {
    if (typeof value !== 'object' || !value || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

/** What a `$ref` such as `#/$defs/a~1b` points at, if that is in this document. */
export function pointedAt(root: unknown, reference: string): unknown {
  const [start, ...steps] = reference.split('/');
  const place = steps.map(percentDecoded).map(keyInPointer);
  return start === '#' ? valueAt(root, place) : undefined;
}

/** The key that one step of a JSON Pointer names. */
export function keyInPointer(step: string): string {
  return step.replaceAll('~1', '/').replaceAll('~0', '~');
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // Many writers leave a name such as `100%` as it is.
    return text;
  }
}

export function isWithin(place: Place, outer: Place): boolean {
  return outer.every((key, index) => place[index] === key);
}
