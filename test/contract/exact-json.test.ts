import { stringify } from 'lossless-json';
import { expect, test } from 'vitest';
import { parseExactly, stringifyExactly } from '../../src/contract/exact-json.ts';
import { fc } from '../support/property.ts';

const tricky = fc.string({ unit: fc.constantFrom('"', '\\', '9007199254740993', '-', '.', ':') });
const { holder } = fc.letrec((tie) => ({
  value: fc.oneof(
    fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }),
    fc.bigInt({ min: 2n ** 53n - 3n, max: 2n ** 53n + 3n }),
    fc.constant(10n ** 400n),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    tricky,
    tie('holder'),
  ),
  holder: fc.oneof(
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(tricky, tie('value'), { maxKeys: 4 }),
  ),
}));

test('JSON comes out as it went in, and is what JSON.parse gives to all other code', () => {
  fc.assert(
    fc.property(holder, (made) => {
      const json = stringify(made);
      const value = parseExactly(json);
      expect(stringifyExactly(value)).toBe(json);
      expect(value).toEqual(JSON.parse(json));
      expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(json)));
    }),
  );
});

test.each(['__proto__', 'constructor', 'toJSON'])('a member named %s is kept', (name) => {
  const json = `{"${name}":{"id":9007199254740993}}`;
  expect(stringifyExactly(parseExactly(json))).toBe(json);
});

test('a number that has been changed since is written as it is now', () => {
  const value = Object.assign(parseExactly('{"id":9007199254740993}'), { id: 1 });
  expect(stringifyExactly(value)).toBe('{"id":1}');
});
