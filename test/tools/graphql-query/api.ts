// The build that Node gives graphql-http. Vite would pick another, and the two do not mix.
import { buildSchema, GraphQLError, NoSchemaIntrospectionCustomRule } from 'graphql/index.js';
import { createHandler } from 'graphql-http';
import { startOrigin } from '../../support/origin.ts';

const schema = buildSchema(`
  interface Node { id: ID! }
  "Someone with an\\naccount."
  type User implements Node {
    id: ID!
    "As they spell it."
    name(upper: Boolean = false): String
    login: String @deprecated
    salary: Int
  }
  union Found = User
  enum Role { ADMIN GUEST }
  scalar Date
  input Filter { roles: [Role!] = [GUEST], since: Date }
  type Query {
    user(id: ID!): User
    users(count: Int = 2, filter: Filter): [User!]!
    token: String
    old: Found @deprecated
  }
  type Mutation { rename(name: String!): String }
  type Subscription { tick: Int }
`);

const user = (id) => ({
  id,
  name: `User ${id}`,
  salary: () => new GraphQLError('Not yours', { extensions: { code: 'FORBIDDEN' } }),
});

/** The GraphQL Foundation's reference server. `renamed` records the mutations that it ran. */
export async function startApi({ introspection = true } = {}) {
  const renamed = [];
  const handle = createHandler<any, undefined, any>({
    schema,
    context: ({ headers }) => ({ headers }),
    validationRules: introspection ? [] : [NoSchemaIntrospectionCustomRule],
    rootValue: {
      user: ({ id }) => user(id),
      users: ({ count }) => Array.from({ length: count }, (_, id) => user(id)),
      token: (_args, { headers }) => headers.authorization,
      rename: ({ name }) => renamed.push(name) && name,
    },
  });
  const origin = await startOrigin(async (request, response) => {
    const [body, { status, headers }] = await handle({ ...request, raw: request });
    response.writeHead(status, headers).end(body);
  });
  return { ...origin, url: `${origin.url}/graphql`, renamed };
}
