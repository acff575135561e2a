import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

/*
 * A server that sends text which no JSON library would write. It lists the tools in a file. A call
 * has it send its `lines` argument, `times` over, with the call's id in place of $ID.
 */

const tools = readFileSync(process.argv[2], 'utf8');
const HELLO = JSON.stringify({
  protocolVersion: '2025-11-25',
  capabilities: { tools: {}, logging: {} },
  serverInfo: { name: 'verbatim', version: '1.0.0' },
});

const send = (members) =>
  new Promise((sent) => process.stdout.write(`{"jsonrpc":"2.0",${members}}\n`, sent));

createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) return;
  if (method === 'initialize') return send(`"id":${id},"result":${HELLO}`);
  if (method === 'tools/list') return send(`"id":${id},"result":{"tools":${tools}}`);
  if (method !== 'tools/call')
    return send(`"id":${JSON.stringify(id)},"error":{"code":-32601,"message":"Method not found"}`);
  const { lines, times = 1 } = params.arguments;
  const text = lines.map((members) => members.replaceAll('$ID', id)).join('}\n{"jsonrpc":"2.0",');
  for (let count = 0; count < times; count++) await send(text);
  console.error('All is sent.');
});
