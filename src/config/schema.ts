import type { Infer } from '../schema/infer.ts';
import type { ObjectSchema, Schema } from '../schema/json-schema.ts';
import { COMMANDS } from './commands.ts';
import { DATABASES } from './databases.ts';
import { FILES } from './files.ts';
import { GRAPHQL } from './graphql.ts';
import { OWN_TOOLS, TOOL_FILES } from './own-tools.ts';
import { PROFILES } from './profiles.ts';
import { RATE_PATTERN } from './rate.ts';
import { REDIS } from './redis.ts';
import { SECRETS } from './secrets.ts';
import { SERVE } from './serve.ts';
import { SERVERS } from './servers.ts';

export const CONFIG_VERSION = 1;

/** A group of settings. In the editor each member is a setting of its own. */
function section<const Properties extends Record<string, Schema>>(properties: Properties) {
  return { type: 'object', additionalProperties: false, default: {}, properties } as const;
}

const strings = { type: 'array', items: { type: 'string' }, default: [] } as const;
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
    ...strings,
    description:
      'The allowlist (whitelist). A rule is `host`, `host:port`, `*.domain`, a CIDR, a URL ' +
      'prefix or `/regex/`, optionally after methods: `GET,HEAD https://api.example.com/v1/`.',
  },
  deny: {
    ...strings,
    description: 'The denylist (blacklist), in the same forms. A deny rule always wins.',
  },
  blockedLocalPorts: {
    type: 'array',
    items: { type: 'integer', minimum: 1, maximum: 65535 },
    // Docker, etcd, Caddy, Consul, Vault, Kubernetes, RabbitMQ, and browser and Node debuggers.
    default: [2019, 2375, 2376, 2379, 6443, 8001, 8080, 8200, 8500, 9000, 9222, 9229, 10250, 15672],
    description: 'Loopback ports that stay shut unless an allow rule names the port.',
  },
  hostRateLimits: {
    type: 'object',
    additionalProperties: rate,
    default: {},
    description:
      'Requests allowed to reach a host, across all tools and clients: ' +
      '`{"api.github.com": "60/min"}`. A key is written like a rule. Cache hits do not count.',
  },
  proxy: {
    type: 'string',
    examples: ['http://proxy.example.com:3128'],
    default: '',
    description:
      "The proxy for HTTP requests. If empty, the editor's `http.proxy` applies, then " +
      '`HTTPS_PROXY` and `HTTP_PROXY`.',
  },
  noProxy: {
    ...strings,
    description:
      "Hosts to reach without the proxy, beside those in the editor's `http.noProxy` and in " +
      '`NO_PROXY`: a domain, `host:port` or a CIDR.',
  },
  caFiles: {
    ...strings,
    description: "PEM files of private certificate authorities to trust, beside the system's.",
  },
  clientCertificates: {
    type: 'array',
    items: {
      type: 'object',
      additionalProperties: false,
      required: ['host', 'cert'],
      properties: {
        host: {
          type: 'string',
          description: 'Who is shown it: `host`, `host:port` or `*.domain`.',
        },
        cert: { type: 'string', description: 'A PEM file with the certificate chain.' },
        key: {
          type: 'string',
          description: 'A PEM file with the key, if `cert` does not hold it.',
        },
      },
    },
    default: [],
    description: 'Client certificates for mutual TLS, each for the hosts that it names.',
  },
});

const results = section({
  replyKilobytes: {
    type: 'number',
    minimum: 1,
    maximum: 4096,
    default: 20,
    description: 'How much of a result one reply shows. The rest stays behind a handle.',
  },
  maxMegabytes: {
    type: 'number',
    exclusiveMinimum: 0,
    maximum: 512,
    default: 64,
    description: 'How much of a response is read, counted after decompression. The rest is cut.',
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

const approvals = section({
  waitSeconds: {
    type: 'number',
    minimum: 0,
    maximum: 600,
    // Several clients give up on a call after 60 s.
    default: 45,
    description:
      'How long a call that needs approval waits for your answer, while an editor is open. ' +
      'With 0, you are never asked and such calls are refused.',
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
  listen: {
    type: 'boolean',
    default: false,
    description:
      'Also serve MCP over HTTP on 127.0.0.1 while a window is open, to clients with a token. ' +
      'Connect AI Client then offers the URL.',
  },
  port: {
    type: 'integer',
    minimum: 1024,
    maximum: 65535,
    default: 7346,
    description: 'The port for `editor.listen`. All windows share it. Give each editor its own.',
  },
});

/** The one source of the types, the validator, the editor's settings and their reference page. */
export const SETTINGS = {
  network,
  secrets: SECRETS,
  files: section(FILES),
  databases: DATABASES,
  graphql: GRAPHQL,
  commands: COMMANDS,
  tools: {
    type: 'object',
    additionalProperties: { type: 'string', enum: ['on', 'ask', 'off'] },
    default: {},
    description:
      'A switch for each tool, by name. With `ask`, every call waits for your approval. A tool ' +
      'that is not named here is on.',
  },
  ownTools: OWN_TOOLS,
  toolFiles: TOOL_FILES,
  servers: SERVERS,
  profiles: PROFILES,
  approvals,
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
  results,
  cache,
  audit,
  serve: section(SERVE),
  redis: section(REDIS),
  editor,
} as const;

export const CONFIG_SCHEMA = {
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    version: { type: 'integer' },
    paused: { type: 'boolean', default: false },
    ...SETTINGS,
  },
} as const satisfies ObjectSchema;

export type Config = Infer<typeof CONFIG_SCHEMA>;
