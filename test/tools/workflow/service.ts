import { allowing, startEngine } from '../../support/engine.ts';
import { startOrigin } from '../../support/origin.ts';

/**
 * An origin and an engine that may reach it. A route is JSON text, or a function that gives that
 * or `[status, text]`. Any other path answers `{}`.
 */
export async function startService(routes = {}, settings = {}) {
  const origin = await startOrigin(async (request, response) => {
    const route = routes[request.url] ?? '{}';
    const answer = typeof route === 'function' ? await route(request, response) : route;
    const [status, body] = Array.isArray(answer) ? answer : [200, answer];
    response.writeHead(status, { 'content-type': 'application/json' }).end(body);
  });
  const engine = startEngine({ ...allowing(origin), ...settings });
  const step =
    (method) =>
    (id, path, more: any = {}) => {
      const { body, select, ...options } = more;
      const input = {
        url: origin.url + path,
        method,
        ...(body && { body }),
        ...(select && { select }),
      };
      return { id, tool: 'http_request', arguments: input, ...options };
    };
  return {
    ...engine,
    origin,
    get: step('GET'),
    post: step('POST'),
    seen: () => origin.requests.map(({ method, url }) => `${method} ${url}`),
    flow: (steps, more = {}, signal?) => engine.call('workflow', { steps, ...more }, signal),
  };
}

/** A route that answers once `count` requests are waiting at it together. */
export function meeting(count) {
  const waiting = [];
  return () =>
    new Promise((answer) => {
      if (waiting.push(answer) === count) for (const each of waiting) each('{}');
    });
}

export const never = () => new Promise(() => {});
