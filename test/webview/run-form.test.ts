import { describe, expect, test } from 'vitest';
import { formatProblem } from '../../src/schema/json-schema.ts';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { draftOf, switched } from '../../src/webview/run/draft.ts';
import { fieldOf, memberField } from '../../src/webview/run/field.ts';
import { prepare } from '../../src/webview/run/prepare.ts';
import { fc } from '../support/property.ts';

const LONG = '9007199254740993';
const typed = (text) => ({ kind: 'typed', text });
const json = (text) => ({ kind: 'json', text });
const entries = (...pairs) => ({ kind: 'entries', entries: pairs });

/** Sends a form of one field, `a`. */
function send(schema, draft, blanks = []) {
  const form = fieldOf({ type: 'object', required: ['a'], properties: { a: schema } });
  const prepared = prepare(form, entries(['a', draft]), blanks);
  return prepared.problems.length > 0
    ? prepared.problems.map(formatProblem).join()
    : prepared.arguments;
}

const TREE = {
  type: 'object',
  properties: {
    name: { type: 'string' },
    size: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    kind: { $ref: '#/$defs/kind' },
    tags: { type: 'object', additionalProperties: { type: 'string' } },
    children: { type: 'array', items: { $ref: '#' } },
  },
  $defs: { kind: { enum: ['file', 1, null] } },
};

describe('a control', () => {
  test.each([
    [{ type: 'string' }, 'text'],
    [{}, 'text'],
    [true, 'text'],
    [{ type: ['integer', 'null'] }, 'number'],
    [{ allOf: [{ type: 'number' }] }, 'number'],
    [{ type: 'boolean' }, 'choice'],
    [{ oneOf: [{ const: 'a' }, { const: 'b' }] }, 'choice'],
    [{ type: 'array', items: { type: 'string' } }, 'list'],
    [{ type: 'object' }, 'map'],
    [{ type: 'object', properties: {}, additionalProperties: false }, 'group'],
    [{ type: 'array', items: [{ type: 'string' }] }, 'json'],
    [{ anyOf: [{ type: 'array' }, { type: 'boolean' }] }, 'json'],
    [{ $ref: 'https://schemas.test/a.json' }, 'json'],
    [{ $ref: '#' }, 'json'],
  ])('for %j is %s', (schema, kind) => expect(fieldOf(schema).kind).toBe(kind));

  test('is found through references, at any depth', () => {
    const child = memberField(memberField(fieldOf(TREE), 'children'), 0);
    expect(memberField(child, 'kind')).toMatchObject({ options: ['file', 1, null] });
    expect(memberField(child, 'size').kind).toBe('number');
  });

  test('is found through a reference into a list of choices, or with escapes', () => {
    const root = { anyOf: [{ type: 'integer' }], $defs: { 'a b': { type: 'boolean' } } };
    expect(fieldOf({ $ref: '#/anyOf/0' }, root).kind).toBe('number');
    expect(fieldOf({ $ref: '#/$defs/a%20b' }, root).kind).toBe('choice');
  });

  test('is made for a schema that is nonsense', () => {
    const keyword = fc.constantFrom(
      'type',
      'enum',
      'items',
      'properties',
      'required',
      'anyOf',
      '$ref',
    );
    fc.assert(
      fc.property(fc.dictionary(keyword, fc.jsonValue()), (schema) => {
        expect(memberField(fieldOf(schema), 'a').kind).toBeTypeOf('string');
      }),
    );
  });
});

describe('what is typed', () => {
  test.each([
    [{ type: 'string' }, typed(' 12 '), { a: ' 12 ' }],
    [{ type: 'string' }, json('""'), { a: '' }],
    [{ type: 'string' }, typed(''), 'a is required.'],
    [{ type: 'integer' }, typed(' 0 '), { a: 0 }],
    [{ type: 'integer' }, typed('1.5'), 'a must be a whole number.'],
    [{ type: 'number' }, typed('1,5'), 'a must be a number.'],
    [{ type: 'number', maximum: 9 }, typed('10'), 'a must be at most 9.'],
    [{ type: 'boolean' }, typed('false'), { a: false }],
    [{}, json('{"b":'), expect.stringMatching(/^a is not JSON: [^,]*$/)],
    [{ type: 'object' }, entries(['b', undefined], ['', undefined]), { a: { b: '' } }],
    [{ type: 'object' }, entries(['b', undefined], ['b', undefined]), 'a has "b" twice.'],
    [{ type: 'object' }, entries(['', typed('x')]), 'a has a value with no name.'],
    [
      { type: 'array', items: { type: 'number' } },
      { kind: 'items', items: [undefined] },
      'a[0] needs a value.',
    ],
  ])('into %j as %j gives %j', (schema, draft, sent) => expect(send(schema, draft)).toEqual(sent));

  test.each([
    [{}, json(`{"id": ${LONG}}`), { a: `{"id":${LONG}}` }],
    [
      { type: 'object' },
      json(`{"in": {"id": ${LONG}, "n": 1}}`),
      { a: { in: { id: LONG, n: 1 } } },
    ],
    [{ type: 'array' }, json(`[${LONG}]`), { a: [LONG] }],
    [{ type: 'integer' }, typed(LONG), expect.stringContaining('too many digits')],
  ])('into %j as %j is never rounded', (schema, draft, sent) => {
    expect(send(schema, draft)).toEqual(sent);
  });

  test('is not sent while it holds a blank', () => {
    expect(send({}, json('{"b": ["x $KEY"]}'), ['$KEY'])).toMatch(/^a\.b\[0\] holds \$KEY/);
  });

  test('is not lost by a switch to JSON or back', () => {
    const field = fieldOf({ type: 'integer' });
    expect(switched(field, typed(LONG))).toEqual({ draft: json(LONG) });
    expect(switched(field, json(LONG))).toEqual({ draft: typed(LONG) });
    expect(switched(field, typed('ten'))).toHaveProperty('problem');
    expect(switched(field, json('[1]'))).toHaveProperty('problem');
  });
});

test.each([['a tree', TREE], ...BUILT_IN_TOOLS.map((tool) => [tool.name, tool.inputSchema])])(
  'any arguments come out of the form for %s as they went in',
  (_name, schema) => {
    const name = fc.constantFrom(...Object.keys(schema.properties), '__proto__', '');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('', 'GET', 'file', 'a\r\nb', ' 1', true, null, 0, 1, 2.5),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(name, tie('value'), { maxKeys: 3 }),
      ),
    }));
    fc.assert(
      fc.property(fc.dictionary(name, value, { maxKeys: 3 }), (args) => {
        const form = fieldOf(schema);
        const sent = prepare(form, draftOf(form, args)).arguments;
        expect(JSON.stringify(sent)).toBe(JSON.stringify(args));
      }),
    );
  },
);
