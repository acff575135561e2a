import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import type { Plugin } from 'esbuild';
import { AJV_OPTIONS } from '../../src/schema/ajv-options.ts';
import type { Schema } from '../../src/schema/json-schema.ts';

/** Replaces src/schema/compile.ts with the validators of these schemas, compiled by ajv now. */
export function precompile(schemas: Record<string, Schema>): Plugin {
  const ajv = new Ajv({ ...AJV_OPTIONS, schemas, code: { source: true, esm: true } });
  const names = Object.keys(schemas);
  const contents = `
    ${standaloneCode(ajv, Object.fromEntries(names.map((name) => [name, name])))}
    const validators = { ${names.join(', ')} };
    export const validatorFor = (name) => validators[name];
  `;
  return {
    name: 'precompile',
    setup: (build) =>
      build.onLoad({ filter: /src[\\/]schema[\\/]compile\.ts$/ }, () => ({ contents })),
  };
}
