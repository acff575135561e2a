import { expect, test } from 'vitest';
import { coerce } from '../../src/schema/coerce.ts';
import { fc } from '../support/property.ts';

const of = (schema, values) => values.map((value) => ({ schema, value }));

/** A schema, with a value that fits it. */
const { typed } = fc.letrec<any>((tie) => ({
  typed: fc.oneof(
    { maxDepth: 3 },
    of({ type: 'string' }, fc.oneof(fc.string(), fc.json())),
    of({ type: 'integer' }, fc.maxSafeInteger()),
    of({ type: 'boolean' }, fc.boolean()),
    of({ type: 'string', enum: ['get', 'GET'] }, fc.constantFrom('get', 'GET')),
    of({ type: ['integer', 'string', 'null'] }, fc.constantFrom(1, '1', null, 'null')),
    of({}, fc.jsonValue({ maxDepth: 2 })).filter(({ value }) => value !== null),
    tie('typed').map(({ schema, value }) => ({
      schema: { type: 'array', items: schema },
      value: [value, value],
    })),
    fc.tuple(tie('typed'), tie('typed')).map(([a, b]) => ({
      schema: { type: 'object', properties: { a: a.schema }, additionalProperties: b.schema },
      value: { a: a.value, b: b.value },
    })),
  ),
}));

/** Gives as JSON text some of the parts whose type leaves no doubt that they are not text. */
function garbled(value, schema, choices) {
  const inner =
    schema.type === 'array'
      ? value.map((item) => garbled(item, schema.items, choices))
      : schema.type === 'object'
        ? {
            a: garbled(value.a, schema.properties.a, choices),
            b: garbled(value.b, schema.additionalProperties, choices),
          }
        : value;
  const isClear = ['integer', 'boolean', 'array', 'object'].includes(schema.type);
  return isClear && choices.next().value ? JSON.stringify(inner) : inner;
}

test('a value that fits its schema is left as it is', () => {
  fc.assert(
    fc.property(typed, ({ schema, value }) => void expect(coerce(value, schema)).toEqual(value)),
  );
});

test('any parts that were sent as JSON text are read back', () => {
  fc.assert(
    fc.property(typed, fc.infiniteStream(fc.boolean()), ({ schema, value }, choices) => {
      expect(JSON.stringify(coerce(garbled(value, schema, choices), schema))).toBe(
        JSON.stringify(value),
      );
    }),
  );
});
