import { recordIn } from '../schema/json-value.ts';

/** A schema for the SDK that takes an object as it is, where the SDK's own would parse and trim it. */
export const ANY_OBJECT = {
  '~standard': {
    version: 1,
    vendor: 'toolgate',
    validate: (value: unknown) => ({ value: recordIn(value) }),
    types: undefined as { input: unknown; output: Record<string, unknown> } | undefined,
  },
} as const;
