import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { createToken } from '../../src/store/tokens.ts';
import { CLIENT_ERAS, callerOf, SERVER, scratchEnv } from './client.ts';

/** Every way for a client to reach the service. */
export const WAYS = [
  { era: 'old', over: 'HTTP' },
  { era: 'new', over: 'HTTP' },
  { era: 'old', over: 'WebSocket' },
  { era: 'new', over: 'WebSocket' },
];

export const eventually = <T>(check: () => T) => vi.waitFor(check, { timeout: 15_000 });

const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});

/** The built `toolgate serve`, on a free loopback port. With `name`, it has a token of that name. */
export async function startService(
  home,
  { args = [], name = 'alice', cwd = undefined, env = {} } = {},
) {
  const first = name ? createToken(home, name) : undefined;
  const child = spawn(
    process.execPath,
    [SERVER, 'serve', '--port', '0', '--home', home.root, ...args],
    {
      cwd,
      env: scratchEnv(home, env),
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const exited = once(child, 'close');
  onTestFinished(async () => {
    // The second signal cuts the drain short.
    child.kill('SIGTERM');
    child.kill('SIGINT');
    await exited;
  });
  const lines = [];
  createInterface(child.stderr).on('line', (line) => lines.push(line));
  const log = () => lines.join('\n');
  const url = await eventually(() => {
    const found = /listening on ([^"]+)/.exec(log())?.[1];
    if (!found) throw new Error(`It does not listen: ${log()}`);
    return found;
  });

  function openSocket({ token = first, protocols = ['mcp'], headers = {} } = {}) {
    const socket = new WebSocket(url.replace('http', 'ws'), protocols, {
      headers: { ...bearer(token), ...headers },
    });
    onTestFinished(() => socket.on('error', () => {}).terminate());
    return socket;
  }

  async function connect({ era = 'old', over = 'HTTP', token = first, options = {} } = {}) {
    const client = new Client(
      { name: 'test', version: '1.0.0' },
      { ...CLIENT_ERAS[era], ...options },
    );
    const transport: any =
      over === 'HTTP'
        ? new StreamableHTTPClientTransport(new URL(url), {
            requestInit: { headers: bearer(token) },
          })
        : socketTransport(() => openSocket({ token }));
    onTestFinished(() => client.close());
    await client.connect(transport);
    return { client, transport, call: callerOf(client) };
  }

  /** One HTTP request, up to the head of its response. */
  async function open(
    body,
    { token = first, method = 'POST', headers = {}, to = url, signal = undefined } = {},
  ) {
    const accept = 'application/json, text/event-stream';
    const all = { accept, 'content-type': 'application/json', ...bearer(token), ...headers };
    const sent = request(to, { method, headers: all, agent: false, signal });
    onTestFinished(() => void sent.destroy());
    sent.on('error', () => {}).end(typeof body === 'object' ? JSON.stringify(body) : body);
    return (await once(sent, 'response'))[0];
  }

  async function send(body, options = {}) {
    const response = await open(body, options);
    const received = await text(response);
    const isJson = response.headers['content-type'] === 'application/json';
    const { statusCode: status, headers } = response;
    return { status, headers, body: isJson ? JSON.parse(received) : received };
  }

  /** Starts a session, and gives the options that send within it. */
  async function session({ token = first, protocolVersion = '2025-11-25' } = {}) {
    const params = { protocolVersion, capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
    const { headers, status } = await send(rpc('initialize', params), { token });
    if (status !== 200) throw new Error(`HTTP ${status}`);
    return { token, headers: { 'mcp-session-id': headers['mcp-session-id'] } };
  }

  /** A request of the new era, with the headers that it needs. */
  function newEra(
    method,
    params: any = {},
    { capabilities = {}, headers = {}, ...more }: any = {},
  ) {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientInfo': { name: 'raw', version: '1' },
      'io.modelcontextprotocol/clientCapabilities': capabilities,
      ...params._meta,
    };
    const all = {
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': method,
      'mcp-name': params.name ?? params.taskId,
      ...headers,
    };
    const given = Object.fromEntries(Object.entries(all).filter(([, value]) => value));
    return [rpc(method, { ...params, _meta }), { ...more, headers: given }] as const;
  }

  return {
    child,
    exited,
    url,
    token: first,
    log,
    connect,
    openSocket,
    open,
    send,
    session,
    newEra,
  };
}

export const rpc = (method, params = {}, id: unknown = 1) => ({
  jsonrpc: '2.0',
  id,
  method,
  params,
});

/** The SDK has no WebSocket transport of its own. */
function socketTransport(open) {
  let socket;
  const transport: any = {
    async start() {
      socket = open();
      socket.on('message', (data) => transport.onmessage?.(JSON.parse(data)));
      socket.on('close', () => transport.onclose?.());
      await once(socket, 'open');
    },
    send: async (message) => socket.send(JSON.stringify(message)),
    close: async () => socket.close(),
  };
  return transport;
}
