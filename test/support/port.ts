import { once } from 'node:events';
import { createServer } from 'node:net';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished } from 'vitest';
import { callerOf } from './client.ts';

async function bind(port) {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}

export async function freePort(): Promise<number> {
  const server = await bind(0);
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

/** Stands for another program, until the test ends. Rejects if the port is not free. */
export async function holdPort(port) {
  const server = await bind(port);
  onTestFinished(() => void server.close());
  return server;
}

/** The SDK's client, on an entry for a URL. */
export async function connectByUrl({ url, headers }, name) {
  const client = new Client({ name, version: '1.0.0' });
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return { client, transport, call: callerOf(client) };
}
