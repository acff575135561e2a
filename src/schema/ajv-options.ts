import type { Options } from 'ajv';

export const AJV_OPTIONS: Options = {
  allErrors: true,
  useDefaults: true,
  allowUnionTypes: true,
  strictSchema: false,
};
