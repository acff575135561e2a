import { expect, test } from 'vitest';
import { compileLater } from '../../src/schema/compile-later.ts';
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
