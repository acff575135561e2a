import type { ErrorObject } from 'ajv';
import { coerce } from './coerce.ts';
import { type Validator, validatorFor } from './compile.ts';
import { isRecord, memberSchema, type Problem, type Schema, typesOf } from './json-schema.ts';
import { keyInPointer } from './json-value.ts';
import { suggestName } from './nearest.ts';

const MAX_PROBLEMS = 10;

export interface Checked {
  /** The input after coercion, with defaults filled in. */
  value: unknown;
  problems: Problem[];
}

export type Check = (input: unknown) => Checked;

/** Makes a function that coerces a value, validates it, and explains what is wrong in words. */
export function checker(name: string, schema: Schema): Check {
  return checkerWith(validatorFor(name, schema), schema);
}

export function checkerWith(validate: Validator, schema: Schema): Check {
  return (input) => {
    const value = coerce(input, schema);
    if (validate(value)) return { value, problems: [] };
    const errors = (validate.errors ?? []).slice(0, MAX_PROBLEMS);
    const problems = errors.map((error) => explain(error, schema, value));
    // A value of the wrong type often breaks several keywords; one sentence a place is enough.
    const byPlace = new Map(problems.map((problem) => [problem.place.join('/'), problem]));
    return { value, problems: [...byPlace.values()] };
  };
}

function explain(error: ErrorObject, rootSchema: Schema, root: unknown): Problem {
  const { place, schema, value } = locate(error.instancePath, rootSchema, root);
  const params = error.params as { missingProperty?: string; additionalProperty?: string };

  if (params.missingProperty !== undefined) {
    const expected = expectation(memberSchema(schema, params.missingProperty) ?? {});
    return { place: [...place, params.missingProperty], message: `is required: ${expected}.` };
  }
  if (params.additionalProperty !== undefined) {
    const hint = suggestName(params.additionalProperty, Object.keys(schema.properties ?? {}));
    return { place: [...place, params.additionalProperty], message: `is not known. ${hint}` };
  }
  const described = /^(type|enum|pattern|(exclusiveM|m)(in|ax)imum)$/.test(error.keyword);
  const rule = described ? `must be ${expectation(schema)}` : error.message;
  return { place, message: `${rule}; got ${describe(value)}.` };
}

function locate(pointer: string, schema: Schema, value: unknown) {
  const place: (string | number)[] = [];
  for (const escaped of pointer.split('/').slice(1)) {
    const name = keyInPointer(escaped);
    const key = Array.isArray(value) ? Number(name) : name;
    place.push(key);
    schema = memberSchema(schema, key) ?? {};
    value = (value as Record<string, unknown>)[key];
  }
  return { place, schema, value };
}

function expectation(schema: Schema): string {
  if (schema.enum) return `one of ${schema.enum.map((item) => JSON.stringify(item)).join(', ')}`;
  const kinds = typesOf(schema).map((type) => `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`);
  const bounds = Object.entries({ minimum: 'from', exclusiveMinimum: 'above', maximum: 'up to' })
    .filter(([keyword]) => keyword in schema)
    .map(([keyword, word]) => `${word} ${String(schema[keyword])}`);
  const form = typeof schema.pattern === 'string' ? [`that matches ${schema.pattern}`] : [];
  const like = schema.examples ? [`like ${JSON.stringify(schema.examples[0])}`] : form;
  return [kinds.join(' or ') || 'a value', ...bounds, ...like].join(' ');
}

/** Messages reach the audit, so only text too short and plain to be a credential is quoted. */
function describe(value: unknown): string {
  if (Array.isArray(value)) return 'an array';
  if (isRecord(value)) return 'an object';
  if (typeof value === 'string' && !/^[\w ./,-]{0,14}$/.test(value)) return 'a string';
  return JSON.stringify(value) ?? 'nothing';
}
