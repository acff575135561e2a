export const FROM_NEXT_START = 'Applies from the next start of `toolgate serve`.';

export const SERVE_PORT = 7345;

/** The members of the `serve` section. */
export const SERVE = {
  allowedHosts: {
    type: 'array',
    items: { type: 'string', pattern: '^[\\w.-]+$', examples: ['tools.example.com'] },
    default: [],
    description:
      'Names by which other machines reach the service, directly or through a proxy. With any ' +
      `name here, the defaults for a local user are off. ${FROM_NEXT_START}`,
  },
  allowedOrigins: {
    type: 'array',
    items: {
      type: 'string',
      pattern: '^[a-z][a-z0-9+.-]*://[^/*\\s]+$',
      examples: ['https://app.example.com'],
    },
    default: [],
    description: `Origins of web pages that may use the service. ${FROM_NEXT_START}`,
  },
  maxBodyMegabytes: {
    type: 'number',
    exclusiveMinimum: 0,
    maximum: 64,
    default: 4,
    description: `Size of a request, or of a WebSocket message. ${FROM_NEXT_START}`,
  },
  maxConnections: {
    type: 'integer',
    minimum: 1,
    default: 2048,
    description: `Connections open at once. ${FROM_NEXT_START}`,
  },
  maxSessions: {
    type: 'integer',
    minimum: 1,
    default: 512,
    description: `Sessions and WebSockets open at once. ${FROM_NEXT_START}`,
  },
  idleSeconds: {
    type: 'number',
    exclusiveMinimum: 0,
    default: 1800,
    description:
      'How long a client with no request or stream open keeps its session, its tasks and its ' +
      `copies of hosted servers. ${FROM_NEXT_START}`,
  },
} as const;
