import { expect, test } from 'vitest';
import { compileLater, problemsInDefaults } from '../../src/schema/compile-later.ts';
import { compileNow } from '../../src/schema/compile-now.ts';
import { fc } from '../support/property.ts';

const value = fc.constantFrom<unknown>(
  1,
  -1,
  'string',
  '(',
  '#/nowhere',
  true,
  null,
  [],
  ['a'],
  {},
);
const keyword = fc.constantFrom(
  ...'type enum const default format required minimum maxLength examples'.split(' '),
  ...'pattern $ref $id nullable oneOf uniqueItems multipleOf items additionalProperties'.split(' '),
);
const leaf = fc.dictionary(keyword, value, { maxKeys: 2, noNullPrototype: true });
const schemas = fc.oneof(
  leaf.map((a) => ({ properties: { a } })),
  leaf.map((items) => ({ properties: { a: { items } } })),
  leaf.map((choice) => ({ properties: { a: { anyOf: [choice] } } })),
  leaf.map((additionalProperties) => ({ additionalProperties })),
);

function attempt(compile, schema) {
  try {
    return compile(schema);
  } catch {
    return undefined;
  }
}

test('a schema that compiles later is refused at once, or checks as it would have', () => {
  fc.assert(
    fc.property(schemas, value, (schema, a) => {
      const later = attempt(compileLater, schema);
      expect(later?.({ a })).toEqual(attempt(compileNow, schema)?.({ a }));
    }),
  );
});

test('a wrong default is a problem only where a call would be given it', () => {
  const wrong = { type: 'integer', default: 'ten' } as const;
  const holder = { type: 'object', properties: { n: wrong } } as const;
  const properties = {
    list: { type: 'array', items: wrong },
    map: { type: 'object', additionalProperties: wrong },
    choice: { anyOf: [wrong, holder] },
    rows: { type: 'array', items: holder },
  } as const;
  const schema = { type: 'object', properties } as const;
  const check = compileNow(schema);
  expect(check({ list: [1], map: { a: 1 }, choice: {} }).problems).toEqual([]);
  expect(check({ rows: [{}] }).problems).toHaveLength(1);
  expect(problemsInDefaults(schema).map(({ place }) => place.join('.'))).toEqual([
    'properties.rows.items.properties.n.default',
  ]);
});
