import { expect, test } from 'vitest';
import { findText } from '../../src/tools/shape/find.ts';
import { pageOf, showText } from '../../src/tools/shape/show.ts';
import { openText, textOf } from '../../src/tools/shape/text.ts';
import { fc } from '../support/property.ts';
import { bytesOf, shapeContext } from '../support/results.ts';

const unit = fc.constantFrom('a', '"', '\u0001', 'é', '😀', '\n# Heading\n', '{"a":[');

test('a reply fits its room with all its fields, and its handle gives exactly the rest', async () => {
  const context = shapeContext();
  const view = fc.record({
    room: fc.integer({ min: 600, max: 1500 }),
    syntax: fc.constantFrom(undefined, 'json', 'markdown'),
    note: fc.constantFrom(undefined, 'A note. '.repeat(20)),
  });
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, maxLength: 600, size: 'max' }), view, async (whole, how) => {
      const shown = await showText(textOf(whole), how, context);
      expect(bytesOf(shown)).toBeLessThanOrEqual(how.room);
      expect(shown.truncated).toBe(shown.body !== whole);
      const stored = shown.truncated && (await openText(shown.handle, context));
      const rest = stored ? (await pageOf(stored, shown.next_offset, 1e6, context)).body : '';
      expect(shown.body + rest).toBe(whole);
    }),
    { numRuns: 100 },
  );
});

test('find counts the matches that a search of the whole text does, across any chunks', async () => {
  const context = shapeContext();
  const letters = (more) => fc.string({ unit: fc.constantFrom('a', 'A', '.', 'é', '😀'), ...more });
  const around = letters({ minLength: 20, maxLength: 40 });
  const wanted = letters({ minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.nat(40), around, wanted, async (before, text, phrase) => {
      const whole = ' '.repeat(2 ** 16 - before) + text;
      const { matches } = await findText(textOf(whole), phrase, 0, 1000, context);
      expect(matches).toBe(text.toLowerCase().split(phrase.toLowerCase()).length - 1);
    }),
  );
});
