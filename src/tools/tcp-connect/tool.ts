import { lazy } from '../../contract/lazy.ts';
import { normaliseHost, type TcpTarget } from '../../policy/target.ts';
import { ACTS_ON_THE_WORLD, defineTool, invalid, timeoutArgument } from '../tool.ts';

const DEFAULT_TIMEOUT = 5;
const loadCheck = lazy(() => import('./check.ts'));

export const tcpConnect = defineTool({
  name: 'tcp_connect',
  title: 'TCP port check',
  description:
    'Check whether a TCP port accepts connections, and how fast. Use it to see if a service is ' +
    'up, or why it cannot be reached: it tells a DNS failure, a refusal, a timeout and a missing ' +
    'route apart. It can also inspect a TLS certificate, read a banner, or send text and read ' +
    'the answer. For HTTP use http_request.',
  // `send` can change anything that listens on a port.
  annotations: ACTS_ON_THE_WORLD,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['host', 'port'],
    properties: {
      host: { type: 'string', description: 'A name or IP address, with no scheme or port.' },
      port: { type: 'integer', minimum: 1, maximum: 65535 },
      timeout: timeoutArgument(`${DEFAULT_TIMEOUT}`),
      tls: { type: 'boolean', description: 'Make a TLS handshake and report on the certificate.' },
      banner: {
        type: 'boolean',
        description: 'Read what the server says first, as SSH and SMTP do.',
      },
      send: {
        type: 'string',
        description:
          'Text to send exactly as given (end a line with \\r\\n); the answer is read. Needs an allow rule.',
      },
    },
  },
  outputSchema: {
    type: 'object',
    required: ['status', 'message', 'latency_ms'],
    properties: {
      status: {
        type: 'string',
        enum: ['SUCCESS', 'FAILED', 'TIMEOUT', 'ERROR'],
        description: 'FAILED means refused.',
      },
      message: { type: 'string' },
      latency_ms: { type: 'number' },
      cause: { type: 'string', enum: ['dns', 'refused', 'timeout', 'no_route', 'tls', 'other'] },
    },
  },
  plan({ host: typed, port, timeout = DEFAULT_TIMEOUT, ...options }) {
    const host = normaliseHost(typed);
    if (!host)
      throw invalid(
        'host must be a name or IP address alone, like "localhost". Give the port in port.',
      );
    const target: TcpTarget = { kind: options.send ? 'send' : 'probe', host, port };
    return {
      target,
      timeout,
      safe: target.kind === 'probe',
      async run(context) {
        const output = await (await loadCheck()).check(context, target, options);
        return { output, summary: `${output.status}: ${output.message}` };
      },
    };
  },
});
