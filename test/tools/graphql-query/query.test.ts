import { buildSchema, parse, validate } from 'graphql';
import { describe, expect, test } from 'vitest';
import { operationIn } from '../../../src/tools/graphql-query/operation.ts';
import { writeOverview } from '../../../src/tools/graphql-query/summary.ts';
import { connect } from '../../support/client.ts';
import { allowing, startEngine } from '../../support/engine.ts';
import { auditOf, scratchHome } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { fc } from '../../support/property.ts';
import { storeInFile, TRACES, VALUE } from '../../support/secrets.ts';
import { startApi } from './api.ts';

const RENAME = 'mutation { rename(name: "Ada") }';
const JSON_TYPE = { 'content-type': 'application/json' };

/** Calls go to the first server. */
function asking(servers, config = {}) {
  const { call, home } = startEngine({ ...allowing(...servers), ...config });
  return { call, home, ask: (input) => call('graphql_query', { url: servers[0].url, ...input }) };
}

test('a client is sent a small listing, and can run a named operation', async () => {
  const api = await startApi();
  const { client, call } = await connect(scratchHome(allowing(api)));
  const listing = (await client.listTools()).tools.find(({ name }) => name === 'graphql_query');
  expect(Buffer.byteLength(JSON.stringify(listing))).toBeLessThanOrEqual(900);

  const output = await call('graphql_query', {
    url: api.url,
    query: 'query All { users { id } } query One($id: ID!) { user(id: $id) { name } }',
    operation_name: 'One',
    variables: { id: '"é"' },
    headers: { 'X-Trace': '1' },
  });
  expect(output).toEqual({
    status: 200,
    body: JSON.stringify({ data: { user: { name: 'User "é"' } } }),
    truncated: false,
  });
  expect(api.requests[0].headers['x-trace']).toBe('1');
});

test.each([
  [{}, /Give either query, or schema/],
  [{ query: '{ token }', schema: '*' }, /Give either query, or schema/],
  [{ query: '{\n  user(id: ) }' }, /not GraphQL at line 2, column 12: Unexpected "\)"/],
  [{ query: 'fragment F on User { id }' }, /has no operation/],
  [{ query: 'query A { token } query B { token }' }, /operation_name is required.*A, B/],
  [{ query: 'query Abc { token }', operation_name: 'Abd' }, /Did you mean "Abc"/],
  [{ query: `query A { token } ${RENAME}`, operation_name: 'A' }, /a name of its own/],
  [{ query: 'query A { token } mutation A { x }', operation_name: 'A' }, /a name of its own/],
  [{ query: 'subscription { tick }' }, /Subscriptions are not supported/],
  [{ query: '{a'.repeat(40_000) }, /nested too deeply/],
  [{ query: '{ token }', variables: [1] }, /variables must be an object/],
  [{ query: '{ token }', variables: '{}, "query": "{ a }"' }, /expected the end at line 1/],
  [{ query: '{ token }', variables: { id: 2 ** 60 } }, /too large to arrive here exactly/],
  [{ query: '{ token }', select: '$[' }, /select/],
])('bad arguments are refused with nothing sent: %#', async (input, why) => {
  const api = await startApi();
  const failure = await asking([api]).ask(input).catch(String);
  expect(failure).toMatch(/^Error: INVALID_ARGUMENTS/);
  expect(failure).toMatch(why);
  expect(api.requests).toEqual([]);
});

test('every digit is kept, in both directions', async () => {
  const numbers = '{"id":12345678901234567890,"price":0.10000000000000000001}';
  const origin = await startOrigin(reply(`{"data":${numbers}}`, JSON_TYPE));
  const output = await asking([origin]).ask({ query: '{a}', variables: numbers, select: '$.data' });
  expect(origin.requests[0].body).toBe(`{"query":"{a}","variables":${numbers}}`);
  expect(output.body).toBe(numbers);
});

test('the network policy and secrets are those of http_request', async () => {
  const api = await startApi();
  const input = { url: api.url, query: '{ token }' };
  await expect(startEngine().call('graphql_query', input)).rejects.toThrow(
    /^DENIED.*network.allow/,
  );

  const { ask, home } = asking([api], { secrets: { api: { origins: [api.url] } } });
  await storeInFile(home, 'api', VALUE);
  const output = await ask({ ...input, secret: 'api' });
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${VALUE}`]);
  expect(output.body).toContain('Bearer ');
  expect(JSON.stringify([output, await auditOf(home)])).not.toMatch(TRACES);
});

describe('errors', () => {
  test('are shown beside selected data', async () => {
    const { ask, home } = asking([await startApi()]);
    const query = 'query Pay { users { name salary } }';
    expect(await ask({ query, select: '$.data.users[*].name' })).toMatchObject({
      body: '["User 0","User 1"]',
      error_count: 2,
      errors: [0, 1].map((n) => `FORBIDDEN: Not yours (at users.${n}.salary, line 1, column 26)`),
    });
    expect((await auditOf(home))[0].summary).toMatch(/^query Pay: HTTP 200, 2 errors/);
  });

  test.each([
    ['{"data":{"a":1}}', 200, undefined],
    ['{"data":{"a":1},"errors":[{"message":"No"}]}', 200, 'lasting'],
    ['<h1>Sign in</h1>', 200, 'lasting'],
    ['{"errors":[{"message":"Busy"}]}', 429, 'passing'],
  ])('%s with status %i is a setback to a workflow: %s', async (body, status, expected) => {
    const origin = await startOrigin(reply(body, JSON_TYPE, status));
    const { run } = startEngine(allowing(origin));
    expect((await run('graphql_query', { url: origin.url, query: '{a}' })).setback).toBe(expected);
  });

  test('keep their place when other operations are left out', async () => {
    const query = 'query A {\n token\n}\nquery B { nope }';
    const output = await asking([await startApi()]).ask({ query, operation_name: 'B' });
    expect(output.errors).toEqual([expect.stringMatching(/"nope".*line 4, column 11/)]);
    expect(output.status).toBeGreaterThanOrEqual(400);
  });

  test('are counted when many, within one reply', async () => {
    const query = '{ users(count: 2000) { name salary } }';
    const output = await asking([await startApi()]).ask({ query });
    expect(output).toMatchObject({ error_count: 2000, truncated: true, errors: { length: 20 } });
    expect(Buffer.byteLength(JSON.stringify(output))).toBeLessThanOrEqual(20_000);
  });

  test('are found after megabytes of data', async () => {
    const body = JSON.stringify({
      data: Array(6e5).fill('abcdefg'),
      errors: [{ message: 'Late' }],
    });
    const origin = await startOrigin(reply(`\ufeff${body}`, JSON_TYPE));
    const { call } = await connect(scratchHome(allowing(origin)));
    const output = await call('graphql_query', { url: origin.url, query: '{a}' });
    expect(output).toMatchObject({ errors: ['Late'], truncated: true, handle: expect.any(String) });
  });

  test.each([
    ['null', undefined],
    ['[]', undefined],
    ['"Bad key"', ['Bad key']],
    ['[{"code":7},null]', ['{"code":7}', 'null']],
    ['[{"type":"NOT_FOUND","message":"No","path":null}]', ['NOT_FOUND: No']],
  ])('written as %s', async (errors, expected) => {
    const origin = await startOrigin(reply(`{"errors":${errors}}`, JSON_TYPE));
    expect((await asking([origin]).ask({ query: '{a}' })).errors).toEqual(expected);
  });

  test("a gateway's page is a result, with its headers", async () => {
    const headers = { 'content-type': 'text/html', 'retry-after': '9' };
    const origin = await startOrigin(reply('<h1>Busy</h1>', headers, 503));
    expect(await asking([origin]).ask({ query: '{a}' })).toMatchObject({
      status: 503,
      body: expect.stringContaining('# Busy'),
      headers: { 'retry-after': '9' },
      note: expect.stringContaining('not a whole GraphQL response'),
    });
  });
});

describe('mutations', () => {
  const allowed = (...allowMutations) => ({ graphql: { allowMutations } });

  test.each([
    [{ query: RENAME }],
    [{ query: `\ufeff# query\n,fragment F on User { id } ${RENAME}` }],
    [{ query: 'query A { token } mutation B { rename(name: "") }', operation_name: 'B' }],
  ])('are off by default: %j', async (input) => {
    const api = await startApi();
    const { ask, home } = asking([api]);
    await expect(ask(input)).rejects.toThrow(`adding "${api.url}" to graphql.allowMutations`);
    expect(api.requests).toEqual([]);
    expect((await auditOf(home))[0]).toMatchObject({ status: 'DENIED', verdict: 'deny' });
  });

  test('are not seen in names, strings, comments or operations that do not run', async () => {
    const api = await startApi();
    const query = `mutation B { rename(name: "") } # mutation
      query A { mutation: user(id: "mutation { x }") { id } }`;
    expect((await asking([api]).ask({ query, operation_name: 'A' })).errors).toBeUndefined();
    expect(api.requests[0].body).not.toContain('rename');
  });

  test('run where a rule allows them, and nowhere else', async () => {
    const api = await startApi();
    for (const rule of [api.url, api.host, '127.0.0.0/8', `POST ${api.url}`]) {
      await asking([api], allowed(rule)).ask({ query: RENAME });
    }
    for (const rule of [`${api.url}/v2`, `GET ${api.url}`, '127.0.0.1:1']) {
      await expect(asking([api], allowed(rule)).ask({ query: RENAME })).rejects.toThrow(/^DENIED/);
    }
    expect(api.renamed).toHaveLength(4);
  });

  test('cannot ride in the URL', async () => {
    const api = await startApi();
    const url = `${api.url}?query=${encodeURIComponent(RENAME)}`;
    await expect(asking([api]).ask({ url, query: '{ token }' })).rejects.toThrow(
      /parameter "query"/,
    );
    expect(api.requests).toEqual([]);
  });

  test('follow a redirect only to an endpoint that is allowed too', async () => {
    const api = await startApi();
    const old = await startOrigin(reply('', { location: api.url }, 307));
    const { ask } = asking([old, api], allowed(old.host));
    await expect(ask({ query: RENAME })).rejects.toThrow(/^DENIED.*A redirect led there/);
    expect(api.requests).toEqual([]);
    expect(await ask({ query: '{ token }' })).toMatchObject({ status: 200, url: api.url });
    await asking([old, api], allowed(old.host, api.host)).ask({ query: RENAME });
    expect(api.renamed).toEqual(['Ada']);
  });

  test('a rule that is not one names its place', async () => {
    const { ask } = asking([await startApi()], allowed('a b c'));
    await expect(ask({ query: '{ token }' })).rejects.toThrow(/graphql.allowMutations\[0]/);
  });

  test('what is sent is the chosen operation alone, and is still valid', () => {
    const schema = buildSchema('type Query { a: Int } type Mutation { a: Int }');
    const kinds = fc.array(fc.constantFrom('query', 'mutation'), { minLength: 1, maxLength: 5 });
    const gap = fc.constantFrom(' ', '\r\n', ' # 😀 mutation {\n', ',');
    fc.assert(
      fc.property(kinds, gap, fc.nat(), (list, between, pick) => {
        const query = list
          .flatMap((kind, n) => [
            `fragment F${n} on ${kind === 'query' ? 'Query' : 'Mutation'} { a }`,
            `${kind} O${n} { ...F${n} }`,
          ])
          .join(between);
        const chosen = pick % list.length;
        const { kind, text } = operationIn(query, `O${chosen}`);
        expect(kind).toBe(list[chosen]);
        expect(parse(text).definitions).toMatchObject([{}, { operation: kind }]);
        expect(validate(schema, parse(text))).toEqual([]);
        expect(text.indexOf(`O${chosen}`)).toBe(query.indexOf(`O${chosen}`));
      }),
    );
  });
});

test('a redirect that would drop the query names where it leads', async () => {
  const api = await startApi();
  const old = await startOrigin(reply('', { location: api.url }, 301));
  await expect(asking([old, api]).ask({ query: '{ token }' })).rejects.toThrow(
    `would be lost on its way to ${api.url}`,
  );
});

describe('the schema', () => {
  test('has an overview', async () => {
    const { body } = await asking([await startApi()]).ask({ schema: '*' });
    expect(body.split('\n').slice(1)).toEqual([
      'type Query {',
      '  user(id: ID!): User',
      '  users(count: Int = 2, filter: Filter): [User!]!',
      '  token: String',
      '}',
      'type Mutation {',
      '  rename(name: String!): String',
      '}',
      '# types: User Subscription',
      '# interfaces: Node',
      '# unions: Found',
      '# enums: Role',
      '# inputs: Filter',
      '# scalars: Date',
    ]);
  });

  test('has an overview with no arguments, if it is large', () => {
    const type = { kind: 'SCALAR', name: 'Int' };
    const root: any = { name: 'Query', fields: [{ name: 'a', args: [{ name: 'b', type }], type }] };
    const index = { queryType: root, mutationType: null, types: [] };
    expect(writeOverview(index, [root], 100)).toContain('  a(…): Int\n');
  });

  test.each([
    [
      '[User!]!',
      '# Someone with an account.\ntype User implements Node {\n  id: ID!\n' +
        '  name(upper: Boolean = false): String # As they spell it.\n' +
        '  login: String @deprecated\n  salary: Int\n}',
    ],
    ['Node', 'interface Node {\n  id: ID!\n}\n# Implemented by: User'],
    ['Found', 'union Found = User'],
    ['Role', 'enum Role {\n  ADMIN\n  GUEST\n}'],
    ['Filter', 'input Filter {\n  roles: [Role!] = [GUEST]\n  since: Date\n}'],
    ['Date', 'scalar Date'],
  ])('describes %s', async (schema, expected) => {
    expect((await asking([await startApi()]).ask({ schema })).body).toBe(expected);
  });

  test('suggests the type that was meant', async () => {
    await expect(asking([await startApi()]).ask({ schema: 'usr' })).rejects.toThrow(/mean "User"/);
  });

  test.each(['*', 'User'])("that is hidden gives the server's reason for %s", async (schema) => {
    const output = await asking([await startApi({ introspection: false })]).ask({ schema });
    expect(output.errors[0]).toMatch(/introspection has been disabled/);
    expect(output.note).toMatch(/did not give its schema/);
  });
});
