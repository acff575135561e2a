import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { listen } from './origin.ts';

/** A proxy that takes every request to one loopback origin, whatever name it is asked for. */
export async function startProxy({ port }, { credentials = undefined } = {}) {
  const asked = [];
  const admits = ({ method, url, headers }) => {
    asked.push(`${method} ${url}`);
    return !credentials || headers['proxy-authorization'] === `Basic ${btoa(credentials)}`;
  };
  const server = createServer((incoming, response) => {
    if (!admits(incoming)) return response.writeHead(407).end();
    const { pathname, search } = new URL(incoming.url);
    const { method, headers } = incoming;
    const outgoing = request({
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method,
      headers,
      agent: false,
    });
    outgoing.on('response', (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  server.on('connect', (incoming, socket) => {
    if (!admits(incoming))
      return socket.end('HTTP/1.1 407 Who are you\r\ncontent-length: 0\r\n\r\n');
    const onward = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket.pipe(onward.on('error', () => socket.destroy())).pipe(socket);
  });
  const listening = await listen(server);
  return { ...listening, url: `http://${listening.host}`, asked };
}
