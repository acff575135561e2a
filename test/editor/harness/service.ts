import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export type Service = Awaited<ReturnType<typeof startService>>;

/** A loopback API. `/hang` never answers, a POST is echoed, and the rest is cacheable JSON. */
export async function startService() {
  const requests: string[] = [];
  const abandoned: string[] = [];
  const server = createServer((request, response) => {
    const path = request.url ?? '';
    requests.push(path);
    if (path === '/hang') return void response.on('close', () => abandoned.push(path));
    if (request.method === 'POST') {
      response.writeHead(201, { 'x-tag': request.headers['x-tag'] ?? '' });
      return void request.pipe(response);
    }
    response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'max-age=600' });
    response.end(JSON.stringify({ path, users: [{ id: 1, name: 'Ada', admin: true }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    address,
    url: `http://${address}`,
    requests,
    abandoned,
    close: () => server.close().closeAllConnections(),
  };
}
