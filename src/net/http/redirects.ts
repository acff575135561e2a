import { Failure } from '../../contract/failure.ts';
import { isPlainHeader } from '../../policy/redact.ts';
import type { Headers, HttpRequest } from './message.ts';

export const MAX_REDIRECTS = 20;

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

export function isRedirect(status: number, headers: Headers): boolean {
  return REDIRECT_STATUSES.has(status) && headers.location !== undefined;
}

/** The next request of a chain, by the Fetch standard's "HTTP-redirect fetch". */
export function redirected(request: HttpRequest, status: number, location: string): HttpRequest {
  // Header bytes arrive as Latin-1; servers that do not escape a Location mean UTF-8.
  const url = URL.parse(Buffer.from(location, 'latin1').toString(), request.url.href);
  if (!url) {
    const next = 'Set follow_redirects to false to see the response.';
    throw new Failure('NETWORK', `HTTP: ${request.url.host} redirected to an invalid URL. ${next}`);
  }
  url.hash = url.username = url.password = '';

  const becomesGet =
    status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST';
  const crossesOrigins = url.origin !== request.url.origin;
  const headers = Object.entries(request.headers).filter(([name]) => {
    if (becomesGet && name.startsWith('content-')) return false;
    // Fetch drops only Authorization, but APIs take their keys under any name.
    return !crossesOrigins || (isPlainHeader(name) && name !== 'host');
  });
  return {
    url,
    method: becomesGet ? 'GET' : request.method,
    headers: Object.fromEntries(headers),
    body: becomesGet ? undefined : request.body,
  };
}
