export const GRAPHQL = {
  type: 'object',
  additionalProperties: false,
  default: {},
  properties: {
    allowMutations: {
      type: 'array',
      items: { type: 'string' },
      default: [],
      description:
        'The endpoints to which `graphql_query` may send mutations, written like allow rules: ' +
        '`https://api.example.com/graphql`.',
    },
  },
} as const;
