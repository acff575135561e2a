import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { convertOpenApi } from '../../src/authoring/openapi/convert.ts';
import { defaultConfig } from '../../src/config/parse.ts';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { loadOwnTools } from '../../src/tools/own/load.ts';
import { settingsSource } from '../../src/tools/own/sources.ts';
import { named, SECRET } from '../support/import.ts';
import { fc } from '../support/property.ts';
import { body, documentOf, load, object, ref, string, strings } from './openapi.ts';

test('path, query and header parameters reach their places, in their styles', async () => {
  const query = (name, schema, more = {}) => ({ name, in: 'query', schema, ...more });
  const api = await load({
    '/shops/{shop-id}/items/{id}.json': {
      parameters: [
        { name: 'id', in: 'path', schema: { type: 'integer', format: 'int64' } },
        query('id', strings),
      ],
      get: {
        operationId: 'items/getItem',
        parameters: [
          query('id', string),
          query('tag', strings),
          query('fields', strings, { explode: false }),
          query('page[size]', { type: 'integer', default: 20 }),
          query('filter', object({ 'min price': { type: 'number' } }), { style: 'deepObject' }),
          query('point', object({ x: string, y: string })),
          query('where', undefined, { content: { 'application/json': { schema: object({}) } } }),
          query('constructor', string),
          { name: 'X-Trace', in: 'header', schema: { type: 'integer' } },
          { name: 'Authorization', in: 'header', required: true },
        ],
      },
    },
  });
  const least = { 'shop-id': 'a/b c', id: '9007199254740993' };
  expect((await api.send('items_get_item', least)).url).toBe(
    '/shops/a%2Fb%20c/items/9007199254740993.json',
  );

  const { url, headers } = await api.send('items_get_item', {
    ...least,
    id_2: 'q&r',
    tag: ['a', 'b'],
    fields: ['c,d', 'e'],
    page_size: 5,
    filter: { 'min price': 1.5 },
    point: { x: '1' },
    where: { a: 1 },
    constructor_2: 'c',
    'X-Trace': 7,
  });
  expect(url.split('?')[1]).toBe(
    'fields=c%2Cd,e&id=q%26r&tag=a&tag=b&page%5Bsize%5D=5&filter%5Bmin%20price%5D=1.5&x=1' +
      '&where=%7B%22a%22%3A1%7D&constructor=c',
  );
  expect(headers['x-trace']).toBe('7');
});

test.each([
  [{ type: 'http', scheme: 'Bearer' }, { headers: { authorization: `Bearer ${SECRET}` } }],
  [{ type: 'oauth2' }, { headers: { authorization: `Bearer ${SECRET}` } }],
  [
    { type: 'http', scheme: 'basic' },
    { headers: { authorization: `Basic ${btoa(`ann:${SECRET}`)}` } },
  ],
  [{ type: 'apiKey', in: 'header', name: 'X-Key' }, { headers: { 'x-key': SECRET } }],
  [{ type: 'apiKey', in: 'query', name: 'key' }, { url: `/x?key=${SECRET}` }],
  [{ type: 'apiKey', in: 'cookie', name: 'sid' }, { headers: { cookie: `sid=${SECRET}` } }],
])('the scheme %j becomes a secret', async (scheme, request) => {
  const api = await load(
    { '/x': { get: {}, put: { security: [] } } },
    { security: [{ a: [], b: [] }, { a: [] }], components: { securitySchemes: { a: scheme } } },
  );
  expect(await api.send('get_x')).toMatchObject(request);
  expect(JSON.stringify(await api.send('put_x'))).not.toMatch(/authorization|value-of/);
});

test('no name in use is taken, and no secret that goes elsewhere is used', () => {
  const security = {
    security: [{ a: [] }],
    components: { securitySchemes: { a: { type: 'oauth2' } } },
  };
  const ids = ['list', 'list', 'workflow', '2fa', 'x'.repeat(60), 'x'.repeat(61), '取得'];
  const paths = Object.fromEntries(
    ids.map((operationId, index) => [`/p${index}`, { get: { operationId } }]),
  );
  const converted = convertOpenApi(documentOf(paths, security));

  const { candidates, secrets } = named(converted, {
    own: ['list'],
    secrets: { API: { origins: ['other.test'] } },
  });
  expect(candidates.map(({ name }) => name)).toEqual([
    'list_2',
    'list_3',
    'api_workflow',
    'api_2fa',
    'x'.repeat(46),
    `${'x'.repeat(44)}_2`,
    'get_p6',
  ]);
  expect(secrets).toEqual({ api_2: { origins: ['https://api.test'] } });

  const again = named(converted, { secrets: { mine: { origins: ['api.test'] } } });
  expect([again.secrets, again.candidates[0].definition.http.secret]).toEqual([{}, 'mine']);
});

test('servers take their variables, and a chosen one replaces them all', () => {
  const variables = { region: { default: 'eu' }, port: { default: 8443 } };
  const text = stringify({
    openapi: '3.1.0',
    servers: [{ url: 'https://me:pw@{region}.api.test:{port}/v1/', variables }],
    paths: {
      '/a': { get: {} },
      '/b': { servers: [{ url: 'https://up.test' }], get: {} },
      '/c': { get: { servers: [{ url: '/v2' }] } },
    },
  });
  const urls = (options?) => convertOpenApi(text, options).drafts.map(({ http }) => http.url);
  expect(urls()).toEqual([
    'https://eu.api.test:8443/v1/a',
    'https://up.test/b',
    'https://eu.api.test:8443/v2/c',
  ]);
  expect(urls({ variables: { region: 'us' } })[0]).toBe('https://us.api.test:8443/v1/a');
  expect(urls({ server: 'https://t.test/x' })).toEqual([
    'https://t.test/x/a',
    'https://t.test/x/b',
    'https://t.test/v2/c',
  ]);
  expect(convertOpenApi(documentOf({ '/a': { get: {} } }, {}, '/v1')).skipped[0].reason).toMatch(
    'no absolute server',
  );
});

test('what cannot be imported is named with the reason, and spares the rest', () => {
  const { drafts, skipped } = convertOpenApi(
    documentOf(
      {
        '/a': {
          get: {},
          trace: {},
          post: body({ $ref: 'pet.yaml' }),
          put: body(ref('None')),
          patch: body(ref('Loop')),
        },
        '/b': {
          get: { parameters: [{ name: 'sid', in: 'cookie', required: true }] },
          put: { security: [{ a: [], b: [] }] },
        },
        '/c': { $ref: 'c.yaml' },
      },
      { components: { schemas: { Loop: ref('Loop') } }, webhooks: { born: {} } },
    ),
  );
  expect(drafts).toHaveLength(1);
  expect(skipped.map(({ request, reason }) => `${request}: ${reason}`)).toEqual(
    [
      'TRACE /a: Its method is none of GET',
      'POST /a: pet.yaml is in another file',
      'None is not in the document',
      'Loop leads only to itself',
      'GET /b: It needs sid, which is a cookie',
      'PUT /b: It signs in with a and b',
      'Webhook born',
      '/c: c.yaml is in another file',
    ].map((text) => expect.stringContaining(text)),
  );
});

test.each([
  ['swagger: "2.0"', 'Swagger 2.0'],
  ['', 'not an OpenAPI 3 document'],
  ['openapi: 3.0.0\npaths: {\n  a: [', /not valid JSON or YAML.* line 3/],
])('%j is refused', (text, why) => {
  expect(() => convertOpenApi(text)).toThrow(why);
});

test('comments, old line ends and quoted numbers change nothing', () => {
  const withLimit = (maximum, required) =>
    documentOf({
      '/a': { get: { parameters: [{ name: 'n', in: 'query', required, schema: { maximum } }] } },
    });
  const plain = withLimit(10, true);
  const yaml = stringify(JSON.parse(plain)).replaceAll('\n', '\r');
  for (const text of [`// Draft\n${plain}`, yaml, withLimit('10', 'true')]) {
    expect(convertOpenApi(text)).toEqual(convertOpenApi(plain));
  }
});

test('flags and bounds in quotes mean what they do without', () => {
  const written = (as) => {
    const count = { type: 'integer', nullable: as(true), readOnly: as(false) };
    const { requestBody } = body({
      type: 'array',
      items: object({ count: { ...count, minimum: as(0), exclusiveMinimum: as(true) } }),
    });
    const post = {
      deprecated: as(true),
      parameters: [{ name: 'tag', in: 'query', explode: as(false), schema: strings }],
      requestBody: { ...requestBody, required: as(true) },
    };
    return convertOpenApi(documentOf({ '/a': { post } }));
  };
  expect(written(String)).toEqual(written((value) => value));
});

test.each([
  ['Café', 'Caf%C3%A9'],
  ['a/b~', 'a~1b~0'],
  ['100%', '100%'],
])('the schema %s is found as %s', (name, pointer) => {
  const components = { schemas: { [name]: object({ a: string }) } };
  const { drafts } = convertOpenApi(
    documentOf({ '/a': { post: body(ref(pointer)) } }, { components }),
  );
  expect(drafts[0].input).toHaveProperty('a');
});

test('a YAML anchor may serve every operation of a large API', () => {
  const parameters = [{ name: 'page', in: 'query' }];
  const paths = Array.from({ length: 300 }, (_, index) => [`/p${index}`, { get: { parameters } }]);
  const text = stringify({ ...JSON.parse(documentOf({})), paths: Object.fromEntries(paths) });
  expect(text).toContain('parameters: *');
  expect(convertOpenApi(text).drafts).toHaveLength(300);
});

test('the body of a GET is not dropped in silence', () => {
  const { drafts } = convertOpenApi(documentOf({ '/a': { get: body(object({ q: string })) } }));
  expect(drafts[0].notes).toEqual([expect.stringContaining('body is left out')]);
});

test('schemas that all refer to each other give small tools', () => {
  const names = Array.from({ length: 300 }, (_, index) => `S${index}`);
  const linked = (from) =>
    object(
      Object.fromEntries(
        names.slice(0, 12).map((key, step) => [key, ref(names[(from * 7 + step) % 300])]),
      ),
    );
  const schemas = Object.fromEntries(names.map((name, index) => [name, linked(index)]));
  const paths = Object.fromEntries(
    names.slice(0, 50).map((name) => [`/${name}`, { post: body(ref(name)) }]),
  );
  const { drafts } = convertOpenApi(documentOf(paths, { components: { schemas } }));
  expect(drafts).toHaveLength(50);
  expect(Math.max(...drafts.map((draft) => JSON.stringify(draft).length))).toBeLessThan(20_000);
});

test('whatever its parameters are named and typed, a tool loads with no fault', () => {
  const name = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('type', '__proto__', '{{a}}', 'a', 'a b', '1'),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.record(
      {
        type: fc.constantFrom('string', 'integer', 'array', 'object', 'file', ['string', 'null']),
        nullable: fc.boolean(),
        enum: fc.array(fc.constantFrom('a', 1, null), { maxLength: 3 }),
        required: fc.oneof(fc.boolean(), fc.array(name, { maxLength: 2 })),
        items: fc.option(tie('schema'), { maxDepth: 1, nil: undefined }),
        properties: fc.option(fc.dictionary(name, tie('schema'), { maxKeys: 2 }), { maxDepth: 1 }),
      },
      { requiredKeys: [] },
    ),
  }));
  const parameter = fc.record({
    name,
    schema,
    in: fc.constantFrom('query', 'header', 'cookie'),
    style: fc.constantFrom(undefined, 'deepObject', 'pipeDelimited'),
    explode: fc.constantFrom(undefined, false),
  });
  const config = defaultConfig();
  fc.assert(
    fc.property(fc.array(parameter, { maxLength: 4 }), schema, (parameters, sent) => {
      const converted = convertOpenApi(
        documentOf({ '/{a}': { post: { parameters, ...body(sent) } } }),
      );
      const [{ definition }] = named(converted).candidates;
      const source = settingsSource(JSON.parse(JSON.stringify({ made: definition })));
      expect(loadOwnTools([source], BUILT_IN_TOOLS, config).faults).toEqual([]);
    }),
    { numRuns: 150 },
  );
});
