import { expect, test } from 'vitest';
import { startEngine } from '../support/engine.ts';
import { joinPages, serving } from '../support/results.ts';

const parse = (input) => startEngine().call('json_parse', input);
const TEXT = '{ "id": 9223372036854775807, "price": 1.10, "tags": ["a b", null] }';

test.each([
  [undefined, '{"id":9223372036854775807,"price":1.10,"tags":["a b",null]}'],
  ['$.id', '9223372036854775807'],
  ['$.tags[1]', 'null'],
  ['$.tags[*]', '["a b",null]'],
])('select %s keeps every digit', async (select, body) => {
  expect((await parse({ text: `\ufeff${TEXT}`, select })).body).toBe(body);
});

test('a miss is told apart from null, and shows the shape', async () => {
  expect(await parse({ text: TEXT, select: '$.ID' })).toMatchObject({
    body: '',
    sketch: expect.stringContaining('"id":number'),
  });
  expect((await parse({ text: TEXT, select: '$..ID' })).body).toBe('[]');
});

test.each([
  [{ text: '{\r\n  "é": 1,\r\n}' }, /a name in double quotes at line 3, column 1/],
  [{ text: '["字" 2]' }, /line 1, column 6/],
  [{ text: '' }, /a value at line 1, column 1/],
  [{ text: '1', select: 'a b' }, /not a JSONPath/],
  [{}, /either text or handle/],
  [{ text: '1', handle: 'res_0' }, /either text or handle/],
  [{ handle: 'res_0' }, /handle is unknown/],
])('%j is explained', async (input, message) => {
  const call = parse(input);
  await expect(call).rejects.toThrow(/^INVALID_ARGUMENTS/);
  await expect(call).rejects.toThrow(message);
});

test('a handle is queried with no second request, and a long answer is paged', async () => {
  const ids = Array.from({ length: 20_000 }, (_, id) => id);
  const { get, call, read, origin } = await serving(JSON.stringify(ids.map((id) => ({ id }))));
  const { handle } = await get();
  const first = await call('json_parse', { handle, select: '$[*].id' });
  expect(await joinPages(read, first)).toBe(JSON.stringify(ids));
  expect(origin.requests).toHaveLength(1);
});
