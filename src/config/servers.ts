import type { Infer } from '../schema/infer.ts';
import { RATE_PATTERN } from './rate.ts';

/** Stops a loop that has run away, and lets a workflow's burst through. */
export const DEFAULT_RATE = '6000/min';

export const MAX_TIMEOUT = 3600;

const texts = { type: 'object', additionalProperties: { type: 'string' } } as const;
const names = { type: 'array', items: { type: 'string' } } as const;

const patterns = { type: 'object', additionalProperties: names } as const;

const RULES = {
  type: 'object',
  additionalProperties: {
    type: 'object',
    additionalProperties: false,
    properties: {
      allow: {
        ...patterns,
        description: 'Each argument named here must match one of its patterns.',
      },
      deny: { ...patterns, description: 'A call is refused if an argument matches one of these.' },
    },
  },
  description:
    "Rules on arguments, by the server's name for a tool, or `*` for all: " +
    '`{"write_file": {"allow": {"path": ["/srv/notes/**"]}}}`.',
} as const;

const SERVER = {
  type: 'object',
  additionalProperties: false,
  properties: {
    type: {
      type: 'string',
      enum: ['stdio', 'local', 'http', 'streamable-http', 'streamableHttp', 'sse'],
      description: 'Needed only for `sse`: `command` or `url` tells the others.',
    },
    command: { type: 'string', description: 'The program of a local server. No shell is used.' },
    args: { ...names, description: 'Its arguments. `{{name}}` in one is a secret.' },
    cwd: { type: 'string', description: 'Where it runs. Defaults to the first workspace folder.' },
    env: { ...texts, description: 'Variables to set, beside PATH, HOME and a few more.' },
    inheritEnv: { ...names, description: "Variables to pass on from Toolgate's environment." },
    secrets: {
      ...texts,
      description: 'Variables to set from secrets, by name: `{"GITHUB_TOKEN": "github"}`.',
    },
    url: {
      type: 'string',
      description: 'The address of a remote server. `{{name}}` in its path or query is a secret.',
    },
    headers: texts,
    secretHeaders: {
      ...texts,
      description: 'Headers that hold secrets, by name: `{"Authorization": "Bearer {{github}}"}`.',
    },
    oauth: {
      type: 'object',
      additionalProperties: false,
      properties: {
        clientId: { type: 'string' },
        clientSecret: { type: 'string', description: 'The name of a secret.' },
        scope: { type: 'string' },
        callbackPort: {
          type: 'integer',
          minimum: 1,
          maximum: 65535,
          description: 'The port in the redirect URI, `http://127.0.0.1:PORT/callback`.',
        },
      },
      description: 'Only for a server that does not let clients register themselves.',
    },
    disabled: { type: 'boolean' },
    prefix: {
      type: 'string',
      description: 'Goes before its names, with `_`. Defaults to its key, and `""` is none.',
    },
    shared: {
      type: 'boolean',
      description: 'Under `toolgate serve`, run it once for all clients, who then share its state.',
    },
    timeout: {
      type: 'number',
      exclusiveMinimum: 0,
      maximum: MAX_TIMEOUT,
      description: 'Seconds that a call may go with no answer or progress.',
    },
    cache: {
      type: 'object',
      additionalProperties: { type: 'number', minimum: 0 },
      description: "Seconds to reuse the results of a tool, by the server's name for it.",
    },
    rateLimit: {
      type: 'string',
      pattern: RATE_PATTERN,
      examples: ['10/s'],
      description: `Calls of its tools together, but for those in \`rateLimits\`. Defaults to ${DEFAULT_RATE}.`,
    },
    rules: RULES,
  },
} as const;

/** Where a secret goes in an argument, a URL or a secret header. */
export const SLOT = /\{\{\s*([\w-]+)\s*\}\}/;

export async function fillSlots(template: string, read: (name: string) => Promise<string>) {
  const parts = template.split(SLOT).map(async (part, index) => (index % 2 ? read(part) : part));
  return (await Promise.all(parts)).join('');
}

export type ServerSetting = Infer<typeof SERVER>;

export const SERVERS = {
  type: 'object',
  additionalProperties: SERVER,
  default: {},
  description:
    'Other MCP servers to give every client, under the same limits and audit. It has the shape of ' +
    '`mcpServers`: `{"fs": {"command": "npx", "args": ["-y", "some-server"]}}`.',
} as const;
