import { expect, test } from 'vitest';
import { body, object, post, ref, string, strings } from './openapi.ts';

test('a JSON body has an input for each member, through allOf and cycles, and sends no default', async () => {
  const schemas = {
    Base: object({ id: { ...string, readOnly: true }, name: string }, { required: ['id', 'name'] }),
    Pet: {
      allOf: [
        ref('Base'),
        ref('Pet'),
        object({
          parent: ref('Pet'),
          private: { type: 'boolean', default: false },
          note: { ...string, nullable: true },
          age: { type: 'integer', minimum: 0, exclusiveMinimum: true },
        }),
      ],
    },
  };
  const api = await post(body(ref('Pet')), { components: { schemas } });
  expect(api.inputsOf('op').required).toEqual(['name']);
  const pet = { name: '{{name}} "x"', parent: { name: 'a', parent: { name: 'b' } }, note: null };
  expect(JSON.parse((await api.send('op', pet)).body)).toEqual(pet);
  await expect(api.send('op', { name: 'a', age: 0 })).rejects.toThrow(/^INVALID_ARGUMENTS.*age/);
});

test.each([
  ['a list', body(strings), ['a'], '["a"]', 'application/json'],
  ['a JSON string', body(string), 'a"b', '"a\\"b"', 'application/json'],
  [
    'a choice',
    body({ oneOf: [object({ a: string }), object({ b: string })] }),
    { b: 'c' },
    '{"b":"c"}',
    'application/json',
  ],
  [
    'a patch',
    body(strings, 'application/json-patch+json'),
    [],
    '[]',
    'application/json-patch+json',
  ],
  [
    'XML',
    body(object({ a: string }), 'application/xml'),
    '<a>&amp;</a>',
    '<a>&amp;</a>',
    'application/xml',
  ],
])('a body that is %s is one input', async (_what, operation, value, sent, type) => {
  const api = await post(operation);
  expect(await api.send('op', { body: value })).toMatchObject({
    body: sent,
    headers: { 'content-type': type },
  });
});

test('a form is spread over bracketed fields, and refuses what they cannot carry', async () => {
  const unset = { type: 'string', enum: [''] };
  const members = {
    email: string,
    address: { anyOf: [object({ city: string }), unset] },
    expand: strings,
    items: { type: 'array', items: object({ price: string }) },
    metadata: { anyOf: [{ type: 'object', additionalProperties: string }, unset] },
  };
  const deep = Object.keys(members)
    .slice(1)
    .map((name) => [name, { style: 'deepObject' }]);
  const api = await post(
    body(object(members), 'application/x-www-form-urlencoded', {
      encoding: Object.fromEntries(deep),
    }),
  );
  const input = {
    email: 'a@b',
    address: { city: 'Rome' },
    expand: ['x', 'y'],
    items: [{ price: 'p' }, { price: 'q' }],
  };
  expect(decodeURIComponent((await api.send('op', input)).body)).toBe(
    'email=a@b&address[city]=Rome&expand[]=x&expand[]=y&items[0][price]=p&items[1][price]=q',
  );
  await expect(api.send('op', { address: { town: 'Rome' } })).rejects.toThrow('town');
  await expect(api.send('op', { items: Array(6).fill({ price: 'p' }) })).rejects.toThrow('items');
  expect(api.text).toContain('# Left out metadata');
});

test('a multipart body takes files', async () => {
  const api = await post(
    body(object({ file: { ...string, format: 'binary' } }), 'multipart/form-data'),
  );
  const sent = await api.send('op', { file: { filename: 'a.txt', content: 'hi' } });
  expect(sent.body).toMatch(/name="file"; filename="a.txt"[^]*\r\n\r\nhi\r\n/);
});
