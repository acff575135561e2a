import fc from 'fast-check';
import { query } from 'json-p3';
import { expect, test } from 'vitest';
import { extract } from '../../../src/tools/shape/json/extract.ts';
import { parseQuery } from '../../../src/tools/shape/json/parse-query.ts';
import { matchPattern } from '../../../src/tools/shape/json/patterns.ts';
import { findFault } from '../../../src/tools/shape/json/scan.ts';
import { sketchJson } from '../../../src/tools/shape/json/sketch.ts';
import { textOf } from '../../../src/tools/shape/text.ts';
import { bytesOf, shapeContext } from '../../support/results.ts';

const select = (json, path) =>
  extract(Buffer.from(json), parseQuery(path), matchPattern)?.toString();
const IDS = '[{"id":9007199254740992},{"id":9007199254740993},{"id":1234567890123456789}]';

test.for([
  ['{"id": 9007199254740993}', '$.id', '9007199254740993'],
  ['{ "a": [1.10, 1e400, -0, 1E+2], "b c": " x " }', '$', '{"a":[1.10,1e400,-0,1E+2],"b c":" x "}'],
  [IDS, '$[?@.id == 9007199254740993].id', '[9007199254740993]'],
  [IDS, '$[?@.id > 9007199254740992].id', '[9007199254740993,1234567890123456789]'],
  [IDS, '$[?@.id == 1234567890123456788]', undefined],
  ['[1.10, 11e-1, 1.2, "1.1"]', '$[?@ == 1.1]', '[1.10,11e-1]'],
  ['[1e400, 1e401, 0, -0.0]', '$[?@ < 1e401 && @ != 0]', '[1e400]'],
  ['[0.25, 0.75, "0.5"]', `$[?@>0.5 || @=='0.5']`, '[0.75,"0.5"]'],
  ['{"2":"b","1":"a"}', '$.*', '["b","a"]'],
  ['{"__proto__":{"x":1},"\\u0061":2}', "$['__proto__','a','constructor']", '[{"x":1},2]'],
  ['{"a":1,"a":2}', '$.a', '2'],
  ['{"a":null}', '$.a', 'null'],
  ['{"":1,"é":2}', "$['','é']", '[1,2]'],
  ['{"k":2,"r":[{"v":[1]},{"v":[2]}]}', '$.r[?@.v[?@ == $.k]]', '[{"v":[2]}]'],
  ['["😀","ab",[1],{"a":1},1]', '$[?length(@) == 1]', '["😀",[1],{"a":1}]'],
  ['["😀","\uffff"]', "$[?@ > '\uffff']", '["😀"]'],
  [
    '[{"a":{},"b":[]},{"a":{"x":1.0,"y":2},"b":{"y":2,"x":1}}]',
    '$[?@.a == @.b].b',
    '[{"y":2,"x":1}]',
  ],
  ['["ab","xab","a\\r",12]', "$[?match(@, 'a.|12')]", '["ab"]'],
  ['["ab","xab","b"]', "$[?search(@, 'a[a-c]')]", '["ab","xab"]'],
  [`["${'a'.repeat(60)}!"]`, "$[?match(@, '(a+)+')]", undefined],
])('%s with %s', ([json, path, selected]) => expect(select(json, path)).toBe(selected));

test.for([
  'items',
  '$.a[',
  '$[?@.a = 1]',
  '$[?length(@)]',
  '$[?!@.a == 1]',
  '$[?@.* == 1]',
  '$[01]',
])('%s is refused with examples', (path) =>
  expect(() => parseQuery(path)).toThrow(/not a JSONPath.*Examples/),
);

test('selects what json-p3 does, wherever numbers are small', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(0, 1, 2, 'a', '"]\\', true, null),
      fc.array(tie('value'), { minLength: 1, maxLength: 5 }),
      fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value')),
    ),
  }));
  const index = fc.integer({ min: -6, max: 6 });
  const bound = fc.oneof(index, fc.constant(''));
  const selector = fc.oneof(
    index,
    fc.tuple(bound, bound, bound).map((parts) => parts.join(':')),
    fc.constantFrom(
      '*',
      "'a'",
      "'b'",
      '?@.a',
      '?!@[0]',
      '?@ >= 1',
      '?@.a != @.b',
      '?count(@.*) > 1',
    ),
    fc.constantFrom('?value(@..a) == 1', "?@ == 'a' || @.b && @.c", '?length(@) <= 1'),
  );
  const segment = fc
    .tuple(fc.constantFrom('', '..'), fc.array(selector, { minLength: 1, maxLength: 2 }))
    .map(([dots, selectors]) => `${dots}[${selectors.join()}]`);
  fc.assert(
    fc.property(
      value,
      fc.array(segment, { maxLength: 3 }),
      fc.nat(2),
      (json: any, segments, gap) => {
        const path = `$${segments.join('')}`;
        const selected = select(JSON.stringify(json, null, gap), path);
        const list = parseQuery(path).singular ? `[${selected ?? ''}]` : (selected ?? '[]');
        expect(list).toBe(JSON.stringify(query(path, json).values()));
      },
    ),
    { seed: 1, numRuns: 3000 },
  );
});

test('accepts exactly what JSON.parse does', () => {
  const piece = fc.constantFrom('', ...'{}[],:"\\ \n0-+.eEu\0'.split(''), 'true', '"a"');
  fc.assert(
    fc.property(fc.json({ maxDepth: 3 }), fc.nat(), fc.nat(1), piece, (json, at, cut, added) => {
      const place = at % (json.length + 1);
      const bytes = Buffer.from(json.slice(0, place) + added + json.slice(place + cut));
      let valid = true;
      try {
        JSON.parse(bytes.toString());
      } catch {
        valid = false;
      }
      expect(findFault(bytes) === undefined).toBe(valid);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('a fault is placed by line and column', () => {
  expect(findFault(Buffer.from('{\n "é": 1,\n "é": x}'))).toBe(
    'expected a value at line 3, column 7',
  );
});

test('a sketch merges items, counts arrays and reaches members after a long one', async () => {
  const items = Array.from({ length: 9000 }, (_, id) => ({ id, 'a"]': id % 2 ? '[\\' : null }));
  const json = textOf(JSON.stringify({ items, meta: { tags: [], ok: true } }, null, 1));
  expect(await sketchJson(json, 500, shapeContext())).toBe(
    '{"items":[9000 × {"id":number,"a\\"]":null|string}],"meta":{"tags":[],"ok":boolean}}',
  );
});

test('a sketch of anything, whole or cut, fits its room', async () => {
  const context = shapeContext();
  await fc.assert(
    fc.asyncProperty(fc.json({ size: 'medium' } as any), fc.nat(400), async (json, end) => {
      const sketch = await sketchJson(textOf(json.slice(0, end)), 60, context);
      expect(bytesOf(sketch)).toBeLessThanOrEqual(60);
    }),
    { seed: 1, numRuns: 300 },
  );
});
