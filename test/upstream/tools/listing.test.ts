import { isSpecType } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { coercing } from '../../../src/upstream/tools/arguments.ts';
import { repaired } from '../../../src/upstream/tools/listing.ts';
import { fc } from '../../support/property.ts';

const schemaAfter = (inputSchema) => repaired({ name: 'a', inputSchema }).inputSchema;
const text = { type: 'string' };

test('an array gets items wherever it is, but data that looks like a schema is left alone', () => {
  const list = { type: ['array', 'null'] };
  const properties = { a: { anyOf: [list] }, items: { type: 'object', default: list } };
  expect(schemaAfter({ type: 'object', properties })).toEqual({
    type: 'object',
    properties: { ...properties, a: { anyOf: [{ ...list, items: {} }] } },
  });
});

test('a union at the root becomes one object that admits each form', () => {
  const form = (kind, name) => ({
    properties: { kind: { const: kind }, [name]: text },
    required: ['kind', name],
  });
  const $defs = { byId: form('id', 'id') };
  expect(schemaAfter({ $defs, oneOf: [{ $ref: '#/$defs/byId' }, form('url', 'url')] })).toEqual({
    $defs,
    type: 'object',
    properties: { kind: { anyOf: [{ const: 'id' }, { const: 'url' }] }, id: text, url: text },
    required: ['kind'],
  });
});

test.each([
  [{ type: 'string' }, /does not describe an object/],
  [{ $ref: '#' }, /union or \$ref/],
  [{ $ref: 'https://example.com/schema' }, /union or \$ref/],
  [{ required: true }, /required/],
  [{ description: 'a'.repeat(300_000) }, /over 256 KB/],
])('a schema past repair gives its reason (%#)', (schema, reason) => {
  expect(() => schemaAfter(schema)).toThrow(reason);
});

test('an output schema that no client could compile is left out', () => {
  const outputSchema = { type: 'object', properties: { a: { $ref: '#/$defs/gone' } } };
  expect(repaired({ name: 'a', outputSchema })).toEqual({
    name: 'a',
    inputSchema: { type: 'object' },
  });
});

const { schema } = fc.letrec((tie) => {
  const member = fc.oneof({ maxDepth: 2 }, fc.jsonValue({ maxDepth: 1 }), tie('schema'));
  const keywords = {
    type: fc.constantFrom('object', 'object', 'array', 'integer', ['object', 'null'], 5),
    properties: fc.dictionary(fc.constantFrom('a', 'b'), member),
    items: member,
    enum: fc.jsonValue({ maxDepth: 1 }),
    anyOf: fc.array(member, { maxLength: 2 }),
  };
  return { schema: fc.record(keywords, { requiredKeys: [] }) };
});

test('whatever a server lists is set aside with a reason, or is a tool that the SDK accepts', () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const members = { description: junk, annotations: junk, icons: junk, execution: junk };
  const tools = fc.record(
    { inputSchema: schema, outputSchema: schema, ...members },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(tools, (tool) => {
      let listing;
      try {
        listing = repaired({ name: 'a', ...tool } as never);
      } catch (error) {
        if (error.message.startsWith('its ')) return;
        throw error;
      }
      expect(isSpecType.Tool(listing)).toBe(true);
      expect(repaired(listing)).toEqual(listing);
    }),
  );
});

test('under any schema, coercion keeps every member that has a value', () => {
  const inputs = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom('a', 'b'), schema), inputs, (properties, input) => {
      const { value } = coercing({ type: 'object', properties })(input);
      const given = Object.keys(input).filter((name) => input[name] !== null);
      expect(Object.keys(value)).toEqual(expect.arrayContaining(given));
    }),
  );
});
