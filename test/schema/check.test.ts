import { describe, expect, test } from 'vitest';
import { checker } from '../../src/schema/check.ts';
import { coerce } from '../../src/schema/coerce.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';
import { fc } from '../support/property.ts';

const schema = {
  type: 'object',
  additionalProperties: false,
  required: ['host'],
  properties: {
    host: { type: 'string' },
    port: { type: 'integer', minimum: 1, maximum: 65535 },
    method: { type: 'string', enum: ['GET', 'POST'], default: 'GET' },
    tls: { type: 'boolean' },
    headers: { type: 'object', additionalProperties: { type: 'string' } },
    tags: { type: 'array', items: { type: 'string' } },
    body: {},
  },
} as const;
const check = checker('example', schema);
const explain = (input) => check(input).problems.map(formatProblem);

describe('coercion', () => {
  test.each([
    [{ port: '443' }, { port: 443 }],
    [{ port: ' 443 ' }, { port: 443 }],
    [{ method: 'post' }, { method: 'POST' }],
    [{ tls: 'True' }, { tls: true }],
    [{ headers: '{"x-count": 3}' }, { headers: { 'x-count': '3' } }],
    [{ tags: 'one' }, { tags: ['one'] }],
    [{ tags: '["one", "two"]' }, { tags: ['one', 'two'] }],
    [{ tags: '[::1]:80' }, { tags: ['[::1]:80'] }],
    [{ port: null, method: null }, {}],
    [{ body: '{"a": 1}' }, { body: '{"a": 1}' }],
    [{ body: { a: null, b: '1' } }, { body: { a: null, b: '1' } }],
  ])('reads %j as %j', (given, meant) => {
    const value = { host: 'h', method: 'GET', ...meant };
    expect(check({ host: 'h', ...given })).toEqual({ value, problems: [] });
  });

  test('reads all the arguments from JSON text', () => {
    expect(check('{"host": "h", "port": "1"}').value).toEqual({
      host: 'h',
      port: 1,
      method: 'GET',
    });
  });

  test.each([
    { port: '' },
    { port: '44 3' },
    { port: '0x50' },
    { port: true },
    { tls: 'no' },
    { tags: '["one",' },
  ])('does not guess at %j', (given) => expect(explain({ host: 'h', ...given })).toHaveLength(1));

  test('does not turn a number that may have lost digits into text', () => {
    expect(explain({ host: 2 ** 60 })).toEqual([expect.stringMatching(/^host must be a string/)]);
  });

  test('is idempotent, and never changes its input', () => {
    const names = fc.constantFrom(...Object.keys(schema.properties), '__proto__');
    fc.assert(
      fc.property(fc.dictionary(names, fc.oneof(fc.jsonValue(), fc.json())), (input) => {
        const before = JSON.stringify(input);
        const once = coerce(input, schema);
        expect(coerce(once, schema)).toEqual(once);
        expect(JSON.stringify(input)).toBe(before);
      }),
    );
  });
});

describe('errors', () => {
  test.each([
    [{}, 'host is required: a string.'],
    [{ host: 'h', port: 70000 }, 'port must be an integer from 1 up to 65535; got 70000.'],
    [{ host: 'h', method: 'FETCH' }, 'method must be one of "GET", "POST"; got "FETCH".'],
    [{ host: 'h', headers: { a: [] } }, 'headers.a must be a string; got an array.'],
    [{ host: 'h', tags: ['a', {}] }, 'tags[1] must be a string; got an object.'],
    [{ host: 'h', prot: 1 }, 'prot is not known. Did you mean "port"?'],
    [{ host: 'h', hostname: 'h' }, 'hostname is not known. Did you mean "host"?'],
    [[], 'the top level must be an object; got an array.'],
  ])('name the field in %j', (input, message) => expect(explain(input)).toEqual([message]));

  test('name a misspelt argument even when it is null, with all names if none is near', () => {
    expect(explain({ host: 'h', zzzzzz: null })[0]).toMatch(/Known names: host, port, method/);
  });

  test('do not quote what could be a credential', () => {
    expect(explain({ host: 'h', headers: 'Authorization: hunter2' })[0]).not.toContain('hunter2');
  });
});
