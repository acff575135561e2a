import { Failure } from '../../contract/failure.ts';
import type { HttpRequest } from '../../net/http/message.ts';
import type { Streamed } from '../../net/http/stream.ts';

const BODILESS = new Set([204, 205, 304]);

/** The arguments of a `fetch`. The SDK's bodies are all text or forms. */
export function toRequest(address: string | URL, init: RequestInit = {}): HttpRequest {
  const url = new URL(address);
  url.hash = url.username = url.password = '';
  const body = init.body as string | URLSearchParams | undefined;
  return {
    method: init.method ?? 'GET',
    url,
    headers: Object.fromEntries(new Headers(init.headers)),
    body: body === undefined ? undefined : Buffer.from(body.toString()),
  };
}

export function toResponse({ status, headers, body }: Streamed): Response {
  const { 'set-cookie': _unused, ...kept } = headers;
  if (status <= 599 && !BODILESS.has(status)) return new Response(body, { status, headers: kept });
  discard(body);
  if (status <= 599) return new Response(null, { status, headers: kept });
  throw new Failure('NETWORK', `HTTP: the server answered with the unknown status ${status}.`);
}

export function discard(body: ReadableStream | null): void {
  body?.cancel().catch(() => {});
}
