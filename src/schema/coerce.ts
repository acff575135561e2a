import { isRecord, type JsonType, memberSchema, type Schema, typesOf } from './json-schema.ts';

const DECIMAL = /^\s*-?\d+(\.\d+)?\s*$/;

/**
 * Reads a value as its author meant it, where the schema leaves one reading: "443" for 443, "get"
 * for "GET", an object sent as JSON text, null for an optional field. Anything else is left for
 * the validator to name. Objects that the schema describes are copied, never changed.
 */
export function coerce(value: unknown, schema: Schema): unknown {
  const types = typesOf(schema);
  const typed = types.length === 0 || hasType(value, types) ? value : convert(value, types);

  if (typeof typed === 'string' && schema.enum) return matchOption(typed, schema.enum);
  const { items } = schema;
  if (Array.isArray(typed) && items) return typed.map((item) => coerce(item, items));
  if (isRecord(typed) && (schema.properties || schema.additionalProperties)) {
    return coerceMembers(typed, schema);
  }
  return typed;
}

function hasType(value: unknown, types: readonly JsonType[]): boolean {
  if (value === null) return types.includes('null');
  if (Array.isArray(value)) return types.includes('array');
  if (typeof value === 'number') return types.includes('number') || types.includes('integer');
  return types.includes(typeof value as JsonType);
}

function convert(value: unknown, types: readonly JsonType[]): unknown {
  if (typeof value === 'string') {
    const parsed = DECIMAL.test(value) ? Number(value) : parseJson(value);
    if (parsed !== undefined && hasType(parsed, types)) return parsed;
    // Text that opens like a list but is not one is a mistake, not a list of one.
    if (/^\s*\[\s*["'{]/.test(value)) return value;
  }
  const scalar = value !== null && typeof value !== 'object' && !mayBeRounded(value);
  if (scalar && types.includes('string')) return JSON.stringify(value);
  if (scalar && types.includes('array')) return [value];
  return value;
}

/** JSON.parse, here or in the client, drops the last digits of such a number. */
export function mayBeRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  } catch {
    return undefined;
  }
}

function matchOption(text: string, options: readonly unknown[]): unknown {
  if (options.includes(text)) return text;
  const folded = text.trim().toLowerCase();
  const readings = [folded, folded === 'true' && 'on', folded === 'false' && 'off'];
  return options.find((option) => readings.includes(String(option).toLowerCase())) ?? text;
}

function coerceMembers(object: Record<string, unknown>, schema: Schema): Record<string, unknown> {
  const members: [string, unknown][] = [];
  for (const [key, value] of Object.entries(object)) {
    const member = memberSchema(schema, key);
    const leftOut = value === null && member && !typesOf(member).includes('null');
    if (!leftOut) members.push([key, member ? coerce(value, member) : value]);
  }
  return Object.fromEntries(members);
}
