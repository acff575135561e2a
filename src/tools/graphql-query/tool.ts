import { lazy } from '../../contract/lazy.ts';
import { httpTarget } from '../../policy/target.ts';
import { toRequest } from '../http-request/request.ts';
import { secretArgument, withSecretNames } from '../secret-argument.ts';
import { ACTS_ON_THE_WORLD, defineTool, invalid } from '../tool.ts';

const loadQuery = lazy(() => import('./query.ts'));
const loadSchema = lazy(() => import('./introspect.ts'));

/** Every client is sent this listing, so it is kept under 900 bytes. */
export const graphqlQuery = defineTool({
  name: 'graphql_query',
  title: 'GraphQL query',
  description: 'Query a GraphQL API, or see its schema. Mutations need a rule from the user.',
  annotations: ACTS_ON_THE_WORLD,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['url'],
    properties: {
      url: { type: 'string' },
      query: { type: 'string' },
      // With no type, JSON text is left as it is, and so keeps every digit.
      variables: { description: 'An object.' },
      operation_name: { type: 'string' },
      schema: { type: 'string', description: 'Instead of query: * or a type name.' },
      headers: { type: 'object', additionalProperties: { type: 'string' } },
      secret: secretArgument,
      select: { type: 'string', description: 'JSONPath, like $.data.a' },
      timeout: { type: 'number', exclusiveMinimum: 0, maximum: 600 },
    },
  },
  outputSchema: {
    type: 'object',
    properties: { body: { type: 'string' }, errors: { type: 'array', items: { type: 'string' } } },
  },
  listAs: withSecretNames,
  places: { url: 'url', query: { instead: 'variables' }, variables: 'json' },
  plan({ url, headers, secret, timeout, query, schema, ...rest }) {
    const request = toRequest({ url, headers, method: 'POST' });
    const endpoint = { request, secret: secret || undefined };
    const asked = { query: query?.trim() ? query : '', schema: schema?.trim() ?? '' };
    if (!asked.query === !asked.schema) {
      throw invalid('Give either query, or schema: "*" for an overview or the name of a type.');
    }
    return {
      target: httpTarget(request.method, request.url),
      timeout,
      // The parser is not loaded yet. A keyword has one spelling, so this errs only towards caution.
      safe: !asked.query.includes('mutation'),
      run: async (context) =>
        asked.query
          ? (await loadQuery()).runQuery(endpoint, { query: asked.query, ...rest }, context)
          : (await loadSchema()).describeSchema(endpoint, asked.schema, context),
    };
  },
});
