import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, Failure } from '../contract/failure.ts';

const HOST = '127.0.0.1';
const PATH = '/callback';

const HEADERS = {
  'content-type': 'text/plain; charset=utf-8',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
  connection: 'close',
};

/** Gives the text to show in the browser, or nothing for a visit that is not the awaited one. */
type Visit = (query: URLSearchParams) => Promise<string> | undefined;

/** Where a browser comes back to after a sign-in (RFC 8252). Port 0 is any that is free. */
export async function listenForCallback(port: number, visit: Visit) {
  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? '', `http://${HOST}`);
    const page = url?.pathname === PATH ? visit(url.searchParams) : undefined;
    if (page) void page.then((text) => response.writeHead(200, HEADERS).end(text));
    else response.writeHead(400, HEADERS).end('This is not the sign-in that Toolgate waits for.');
  });
  await once(server.listen(port, HOST), 'listening').catch((error: unknown) => {
    const next = 'End what is using it, such as another sign-in, or change oauth.callbackPort.';
    throw new Failure('FAILED', `Port ${port} cannot be listened on (${codeOf(error)}). ${next}`);
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}${PATH}`,
    close() {
      server.close();
      // A browser opens spare connections, and keeps them. The last page goes out first.
      setTimeout(() => server.closeAllConnections(), 200).unref();
    },
  };
}
