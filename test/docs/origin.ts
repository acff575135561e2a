import { buildSchema, GraphQLError, graphql } from 'graphql';

const schema = buildSchema(`
  type Query { user(login: String!): User }
  type User { name: String, bio: String, salary: Int }`);

const rootValue = {
  user: {
    name: 'Ada',
    bio: 'Writes compilers',
    salary: new GraphQLError('Not yours', { extensions: { code: 'FORBIDDEN' } }),
  },
};

const BOLT = { name: 'bolt', stock: 250, retired: false };

const DOCUMENTS = {
  '/items': { items: [BOLT, { name: 'nut', stock: 3, retired: false }] },
  '/items/bolt': BOLT,
  '/repos/acme/rocket/issues': [{ title: 'It will not start' }],
  '/search/repositories': { items: [{ full_name: 'acme/rocket' }] },
  '/user': { login: 'ada' },
  '/v1/pages': { url: 'https://pages.example/1' },
};

/** Stands in for every API that the examples call. */
export async function answer({ url, body }, response) {
  const [path] = url.split('?');
  if (path === '/slow') return;
  const { query: source, variables: variableValues } = JSON.parse(body || '{}');
  const document =
    path === '/graphql'
      ? await graphql({ schema, rootValue, source, variableValues })
      : DOCUMENTS[path];
  response.writeHead(document ? 200 : 404, { 'content-type': 'application/json' });
  response.end(JSON.stringify(document ?? {}));
}
