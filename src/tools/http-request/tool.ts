import { lazy } from '../../contract/lazy.ts';
import { HTTP_METHODS } from '../../policy/rule.ts';
import { httpTarget } from '../../policy/target.ts';
import { secretArgument, withSecretNames } from '../secret-argument.ts';
import { SELECT_ARGUMENT, SHOWN_FIELDS } from '../shape/schema.ts';
import { ACTS_ON_THE_WORLD, defineTool, timeoutArgument } from '../tool.ts';
import { withBody } from './body.ts';
import { toRequest } from './request.ts';

const loadPresent = lazy(() => import('./present.ts'));

export const httpRequest = defineTool({
  name: 'http_request',
  title: 'HTTP request',
  description:
    'Make an HTTP request, to call an API or read a web page. Any status, even 404 or 500, comes ' +
    'back as a result with its headers and body. HTML becomes Markdown. A long body gives its first ' +
    'page and a handle for read_result. GET responses are cached as HTTP allows. Public ' +
    'HTTPS is usually allowed; other targets need a rule from the user, which a refusal names.',
  annotations: ACTS_ON_THE_WORLD,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['url'],
    properties: {
      url: { type: 'string', description: 'An absolute https:// or http:// URL.' },
      method: { type: 'string', enum: HTTP_METHODS, default: 'GET' },
      headers: { type: 'object', additionalProperties: { type: 'string' } },
      query: { type: 'object', description: 'Added to the URL. An array repeats its name.' },
      body: {
        description:
          'A string is sent as it is. An object is sent as JSON, or as a form if Content-Type is ' +
          'application/x-www-form-urlencoded or multipart/form-data, where a file is ' +
          '{filename, content or base64, type}.',
      },
      secret: secretArgument,
      select: SELECT_ARGUMENT,
      format: {
        type: 'string',
        enum: ['auto', 'markdown', 'text', 'json', 'raw', 'html'],
        description: 'raw and html leave HTML as it is. The rest mean auto.',
      },
      timeout: timeoutArgument('30'),
      follow_redirects: { type: 'boolean', default: true },
      cache_ttl: {
        type: 'number',
        minimum: 0,
        description:
          'Accept a cached response up to this many seconds old. 0 forces a fresh request.',
      },
    },
  },
  outputSchema: {
    type: 'object',
    required: ['status', 'url', 'headers', 'body', 'cache', 'truncated'],
    properties: {
      status: { type: 'integer' },
      url: { type: 'string', description: 'After redirects.' },
      headers: { type: 'object', additionalProperties: { type: 'string' } },
      ...SHOWN_FIELDS,
      cache: { type: 'string', enum: ['hit', 'miss', 'revalidated', 'bypass'] },
    },
  },
  listAs: withSecretNames,
  places: { url: 'url', body: 'body' },
  plan(input) {
    const request = toRequest(input);
    return {
      target: httpTarget(request.method, request.url),
      timeout: input.timeout,
      safe: ['GET', 'HEAD', 'OPTIONS'].includes(request.method),
      async run(context) {
        const options = {
          followRedirects: input.follow_redirects,
          cacheTtl: input.cache_ttl,
          secret: input.secret || undefined,
        };
        const { parseSelect, present } = await loadPresent();
        const select = await parseSelect(input.select);
        const raw = input.format === 'raw' || input.format === 'html';
        const result = await context.network.request(await withBody(request, input.body), options);
        return present(result, { select, raw }, context);
      },
    };
  },
});
