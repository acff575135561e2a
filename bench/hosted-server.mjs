import { createInterface } from 'node:readline';

/* node hosted-server.mjs COUNT: an MCP server with that many tools, which each echo a message. */

const tools = Array.from({ length: Number(process.argv[2]) }, (_, index) => ({
  name: `echo_${index}`,
  description: `Gives a message back. Number ${index}, with a description of about the usual length.`,
  inputSchema: {
    type: 'object',
    required: ['message'],
    properties: {
      message: { type: 'string', description: 'What to give back.' },
      times: { type: 'integer', minimum: 1, description: 'How often to repeat it.' },
      [`option_${index}`]: { type: 'boolean', description: 'Makes each schema different.' },
    },
  },
}));

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'echoes', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools }),
  'tools/call': ({ arguments: { message, times = 1 } }) => ({
    content: [{ type: 'text', text: message.repeat(times) }],
  }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = answers[method]?.(params);
  const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...outcome })}\n`);
});
