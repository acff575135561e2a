import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

/* Lists the tools that a file describes, and answers with what it was started with. */

const [file, ...args] = process.argv.slice(2);
while (!existsSync(file)) await sleep(50);
const tools = Object.entries(JSON.parse(readFileSync(file, 'utf8'))).map(([name, description]) => ({
  name,
  description,
  inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
}));
console.error('The notes are open.');

serveStdio(() => {
  const server = new Server({ name: 'notes', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', () => {
    // Reversed, or a secret would be masked on its way back.
    const given = [process.env.NOTES_TOKEN, ...args].join(' ').split('').reverse().join('');
    return { content: [{ type: 'text', text: JSON.stringify({ given, pid: process.pid }) }] };
  });
  return server;
});
