import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findText } from '../../../src/tools/shape/find.ts';
import { pageOf, showText } from '../../../src/tools/shape/show.ts';
import { textOf } from '../../../src/tools/shape/text.ts';
import { bytesOf, shapeContext } from '../../support/results.ts';

test('pages of any bytes fit their room and join to the whole', async () => {
  const context = shapeContext();
  const bytes = fc.oneof(
    fc.uint8Array({ size: 'medium' }).map((array) => Buffer.from(array)),
    fc.string({ unit: 'binary', size: 'medium' }).map((text) => Buffer.from(text)),
  );
  await fc.assert(
    fc.asyncProperty(bytes, fc.integer({ min: 26, max: 90 }), async (content, room) => {
      let joined = '';
      for (let offset = 0; offset !== undefined; ) {
        const page = await pageOf(textOf(content), offset, room, context);
        expect(bytesOf(page.body)).toBeLessThanOrEqual(room);
        joined += page.body;
        offset = page.next_offset;
      }
      expect(joined).toBe(content.toString());
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('an offset inside a character starts at that character', async () => {
  expect((await pageOf(textOf('a😀b'), 3, 100, shapeContext())).body).toBe('😀b');
});

test('a match is found once wherever it lies across two chunks', async () => {
  const context = shapeContext();
  for (let at = 65_520; at < 65_545; at++) {
    const text = textOf(`${'x'.repeat(at - 1)}\nÉ😀(.*)\n${'y'.repeat(99)}`);
    const found = await findText(text, 'é😀(.*)', 0, 1000, context);
    expect(found).toEqual({ body: `${at}: É😀(.*)\n`, matches: 1 });
  }
});

test('bytes that are not UTF-8 do not shift the offset of a match', async () => {
  const text = textOf(Buffer.concat([Buffer.alloc(500, 0xe9), Buffer.from('é😀\nneedle')]));
  expect((await findText(text, 'needle', 0, 1000, shapeContext())).body).toBe('507: needle\n');
});

test('a store that cannot be written costs the handle, not the first page', async () => {
  const context = { ...shapeContext(), results: () => Promise.reject(new Error('disk full')) };
  const shown = await showText(textOf('x'.repeat(5000)), { room: 1000 }, context);
  expect(shown).toMatchObject({ truncated: true, note: expect.stringContaining('disk full') });
  expect(shown.body).toMatch(/^x{500,}$/);
});
