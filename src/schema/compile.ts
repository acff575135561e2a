import { Ajv, type ErrorObject } from 'ajv';
import { AJV_OPTIONS } from './ajv-options.ts';
import type { Schema } from './json-schema.ts';

export type Validator = ((value: unknown) => boolean) & { errors?: ErrorObject[] | null };

const ajv = new Ajv(AJV_OPTIONS);

/**
 * The validator of a schema that ships with the product. ajv's first compile would double the
 * start-up time, so the build swaps this module for the same validators, compiled ahead and found
 * by name: see scripts/build/precompile.ts.
 */
export function validatorFor(_name: string, schema: Schema): Validator {
  return ajv.compile(schema);
}
