import { Ajv } from 'ajv';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { AJV_OPTIONS } from './ajv-options.ts';
import { type Check, checkerWith } from './check.ts';
import type { Schema } from './json-schema.ts';

/** A pattern runs on what agents send, so it must take linear time. */
function regExp(pattern: string) {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  return { test: (text: string) => compiled.matcher(text).find(), toString: () => pattern };
}
regExp.code = 'RE2JS';

const ajv = new Ajv({
  ...AJV_OPTIONS,
  validateFormats: false,
  addUsedSchema: false,
  logger: false,
  code: { regExp, optimize: false },
});

/** By their text. Tools repeat each other's arguments, and most outlast a change of the settings. */
const compiled = new LRUCache<string, Check>({
  maxSize: 2 ** 20,
  sizeCalculation: (_check, text) => text.length + 500,
});

/** The checker of a schema that a user wrote. Throws if it is not a JSON Schema. */
export function compileNow(schema: Schema): Check {
  const text = JSON.stringify(schema);
  const check = compiled.get(text) ?? compile(schema);
  compiled.set(text, check);
  return check;
}

/** Throws what `compileNow` would, if the meta-schema refuses it. */
export function requireSchema(schema: Schema): void {
  void ajv.validateSchema(schema, true);
}

function compile(schema: Schema): Check {
  const { $schema: _draft, $async: _async, ...plain } = schema;
  try {
    return checkerWith(ajv.compile(plain), schema);
  } finally {
    // ajv would keep every version of every tool.
    ajv.removeSchema(plain);
  }
}
