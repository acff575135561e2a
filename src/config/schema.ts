import type { FromSchema } from 'json-schema-to-ts';
import type { ObjectSchema, Schema } from '../schema/json-schema.ts';
import { RATE_PATTERN } from './rate.ts';

export const CONFIG_VERSION = 1;

/** A group of settings. In the editor each member is a setting of its own. */
function section<const Properties extends Record<string, Schema>>(properties: Properties) {
  return { type: 'object', additionalProperties: false, default: {}, properties } as const;
}

const rules = { type: 'array', items: { type: 'string' }, default: [] } as const;
const rate = { type: 'string', pattern: RATE_PATTERN, examples: ['10/s'] } as const;

const network = section({
  mode: {
    type: 'string',
    enum: ['standard', 'allowlistOnly'],
    enumDescriptions: [
      'HTTPS to public addresses, and port checks of public and loopback ones, need no rule.',
      'Every target needs an allow rule.',
    ],
    default: 'standard',
    description: 'What is allowed when no rule matches.',
  },
  allow: {
    ...rules,
    description:
      'The allowlist (whitelist). A rule is `host`, `host:port`, `*.domain`, a CIDR, a URL ' +
      'prefix or `/regex/`, optionally after methods: `GET,HEAD https://api.example.com/v1/`.',
  },
  deny: {
    ...rules,
    description: 'The denylist (blacklist), in the same forms. A deny rule always wins.',
  },
  blockedLocalPorts: {
    type: 'array',
    items: { type: 'integer', minimum: 1, maximum: 65535 },
    // Docker, etcd, Caddy, Consul, Vault, Kubernetes, RabbitMQ, and browser and Node debuggers.
    default: [2019, 2375, 2376, 2379, 6443, 8001, 8080, 8200, 8500, 9000, 9222, 9229, 10250, 15672],
    description: 'Loopback ports that stay shut unless an allow rule names the port.',
  },
});

const cache = section({
  enabled: { type: 'boolean', default: true, description: 'Keep and reuse HTTP responses.' },
  defaultTtl: {
    type: 'number',
    minimum: 0,
    default: 300,
    description:
      'Seconds to keep a successful GET that states no freshness of its own. Applies only to ' +
      'public hosts, and to requests with no credentials.',
  },
  memoryMegabytes: {
    type: 'number',
    minimum: 1,
    default: 32,
    description: 'Size of the memory cache in each server process.',
  },
  diskMegabytes: {
    type: 'number',
    minimum: 1,
    default: 256,
    description: 'Size of the disk cache that all clients share.',
  },
});

const audit = section({
  maxDays: { type: 'number', minimum: 1, default: 30, description: 'Days to keep audit records.' },
  maxMegabytes: {
    type: 'number',
    minimum: 16,
    default: 512,
    description: 'Size of the audit log. Past it, the oldest records go.',
  },
});

const editor = section({
  autoStart: {
    type: 'boolean',
    default: true,
    description: "Start the editor's own copy of the server when a window opens.",
  },
  memoryMegabytes: {
    type: 'integer',
    minimum: 64,
    default: 512,
    description: 'Heap limit of the servers that the editor starts. Applies from their next start.',
  },
});

/** The one source of the types, the validator, the editor's settings and their reference page. */
export const SETTINGS = {
  network,
  tools: {
    type: 'object',
    additionalProperties: { type: 'string', enum: ['on', 'off'] },
    default: {},
    description: 'A switch for each tool, by name. A tool that is not named here is on.',
  },
  rateLimits: {
    type: 'object',
    properties: {
      http_request: { ...rate, default: '100/s' },
      tcp_connect: { ...rate, default: '10/s' },
      'tools/list': { ...rate, default: '50/s' },
    },
    additionalProperties: rate,
    default: {},
    description:
      'Calls allowed for each tool, across all clients: `10/s`, `600/min`, `1000/h` or `off`.',
  },
  timeout: {
    type: 'number',
    exclusiveMinimum: 0,
    maximum: 600,
    default: 30,
    description: 'Seconds that a call may take, unless it gives a `timeout` of its own.',
  },
  cache,
  audit,
  editor,
} as const;

export const CONFIG_SCHEMA = {
  type: 'object',
  additionalProperties: false,
  properties: { $schema: { type: 'string' }, version: { type: 'integer' }, ...SETTINGS },
} as const satisfies ObjectSchema;

type Parsed = FromSchema<typeof CONFIG_SCHEMA>;

export type Config = Omit<Parsed, 'rateLimits'> & { rateLimits: Record<string, string> };
