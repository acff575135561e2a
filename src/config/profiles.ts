import type { Problem } from '../schema/json-schema.ts';
import type { Config } from './schema.ts';

const names = { type: 'array', items: { type: 'string' } } as const;

export const PROFILES = {
  type: 'object',
  additionalProperties: {
    type: 'object',
    additionalProperties: false,
    properties: {
      tools: { ...names, description: 'Tools by name. A `*` at the end stands for any ending.' },
      servers: {
        ...names,
        description: 'Hosted servers by key, each with all its tools, prompts and resources.',
      },
    },
  },
  default: {},
  description:
    'Named subsets of the tools and servers. A client that is started with `--profile NAME` gets ' +
    'only that one: `{"docs": {"tools": ["http_request"], "servers": ["fs"]}}`.',
} as const;

export function problemsInProfiles({ profiles }: Config): Problem[] {
  return Object.entries(profiles).flatMap(([name, profile]) =>
    (profile.tools ?? []).flatMap((tool, index) => {
      const place = ['profiles', name, 'tools', index];
      return /\*./.test(tool) ? { place, message: 'may have a * only at its end.' } : [];
    }),
  );
}
