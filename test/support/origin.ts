import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Puts any server on a free loopback port until the test ends, and counts its connections. */
export async function listen(server, address = '127.0.0.1') {
  const sockets = new Set<any>();
  let connections = 0;
  server.on('connection', (socket) => {
    connections++;
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
  });
  await once(server.listen(0, address), 'listening');
  const { port } = server.address();
  const close = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  onTestFinished(close);
  return {
    port,
    /** Also the rule that allows it. */
    host: address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`,
    connections: () => connections,
    openConnections: () => sockets.size,
    close,
  };
}

/** An HTTP origin that records what reaches it. */
export async function startOrigin(
  handler: (request, response) => unknown = (_request, response) => response.end('ok'),
  { address = '127.0.0.1', server = createServer() as any, scheme = 'http' } = {},
) {
  const requests = [];
  server.on('request', async (request, response) => {
    const { method, url, headers, httpVersion } = request;
    const bytes = await buffer(request).catch(() => Buffer.alloc(0));
    const seen = {
      method,
      url,
      headers,
      httpVersion,
      bytes,
      body: bytes.toString(),
      at: Date.now(),
    };
    requests.push(seen);
    await handler(seen, response);
  });
  const listening = await listen(server, address);
  return { ...listening, url: `${scheme}://${listening.host}`, requests };
}

/** A handler that always gives this response. */
export function reply(body: string | Buffer, headers = {}, status = 200) {
  return (_request, response) => response.writeHead(status, headers).end(body);
}

/** A loopback port that was ours a moment ago, and that nothing listens on now. */
export async function closedPort() {
  const { port, close } = await listen(createTcpServer());
  close();
  return port;
}
