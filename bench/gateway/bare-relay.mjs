import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

/*
 * node bare-relay.mjs CONFIG [PORT]: the least that a gateway in Node can be, over stdio or HTTP. It
 * lists no tool, checks nothing and records nothing, so its figures are a floor under any gateway's.
 */

const [config, port] = process.argv.slice(2);
const { mcpServers } = JSON.parse(readFileSync(config, 'utf8'));
const inputs = new Map();
const waiting = new Map();
let lastId = 0;

function start(key) {
  const { command, args } = mcpServers[key];
  const { stdin, stdout } = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  createInterface(stdout).on('line', (line) => {
    const { id, result } = JSON.parse(line);
    waiting.get(id)?.(result);
    waiting.delete(id);
  });
  inputs.set(key, stdin);
  return stdin;
}

function relay(text, reply) {
  const { id, method, params } = JSON.parse(text);
  const answer = (result) => reply(JSON.stringify({ jsonrpc: '2.0', id, result }));
  if (id === undefined) return reply('');
  if (method !== 'tools/call') return answer({});
  const [key, name] = params.name.split(' ');
  const request = { jsonrpc: '2.0', id: ++lastId, method, params: { ...params, name } };
  waiting.set(request.id, answer);
  (inputs.get(key) ?? start(key)).write(`${JSON.stringify(request)}\n`);
}

function respond(request, response) {
  let body = '';
  request.on('data', (chunk) => (body += chunk));
  request.on('end', () => relay(body, (reply) => response.end(reply)));
}

if (port) (await import('node:http')).createServer(respond).listen(port, '127.0.0.1');
else
  createInterface(process.stdin).on('line', (line) =>
    relay(line, (reply) => reply && process.stdout.write(`${reply}\n`)),
  );
