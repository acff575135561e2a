import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

/*
 * A server that lists whatever is in a JSON file, valid or not. A call is answered with its `reply`
 * argument, or else with its arguments and a new number. Each is added to the file's `.calls`.
 * With an `envelope` argument, that is the whole answer.
 */

const [file, mute] = process.argv.slice(2);
const { tools, instructions } = JSON.parse(readFileSync(file, 'utf8'));
const PAGE = 10;
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
let onAnswer;

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, ...(mute && { prompts: {} }) },
    serverInfo: { name: 'scripted', version: '1.0.0' },
    instructions,
  }),
  'tools/list'({ cursor = 0 } = {}) {
    const end = Number(cursor) + PAGE;
    return {
      tools: tools.slice(cursor, end),
      nextCursor: end < tools.length ? `${end}` : undefined,
    };
  },
  async 'tools/call'({ name, arguments: input, _meta }) {
    appendFileSync(`${file}.calls`, `${JSON.stringify({ name, input })}\n`);
    for (let progress = 1; progress <= (input.ticks ?? 0); progress++) {
      await new Promise((done) => setTimeout(done, 100));
      const params = { progressToken: _meta?.progressToken, progress };
      if (!input.silent) send({ method: 'notifications/progress', params });
    }
    if (input.ask) {
      const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
      send({ id: 'question', method: 'elicitation/create', params });
      await new Promise((done) => (onAnswer = done));
    }
    const text = JSON.stringify({ input, number: Math.random() });
    return input.reply ?? { content: [{ type: 'text', text }] };
  },
};

createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (!method) return onAnswer?.();
  if (id === undefined || method === mute) return;
  if (params?.arguments?.envelope) send({ id, ...params.arguments.envelope });
  else if (methods[method]) send({ id, result: await methods[method](params) });
  else send({ id, error: { code: -32601, message: 'Method not found' } });
});
console.error('scripted server is up');
