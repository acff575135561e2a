import { expect, test } from 'vitest';
import { createTally } from '../../../src/tools/count-words/tally.ts';
import { countGraphemes } from '../../../src/tools/count-words/unicode.ts';
import { workspace } from '../../support/files.ts';
import { fc } from '../../support/property.ts';

const segmenter = new Intl.Segmenter('en');
const graphemes = (text) => [...segmenter.segment(text)].length;

function tallyOf(...pieces) {
  const tally = createTally();
  for (const piece of pieces) tally.add(Buffer.from(piece));
  return tally.total;
}

test.each([
  ['', 0, 0, 0],
  ['\n', 1, 0, 1],
  ['one two\nthree', 13, 3, 2],
  ['one two\r\nthree\r\n', 14, 3, 2],
  ['one two\rthree\r', 14, 3, 2],
  ["\ufeffdon't re-enter 3.14", 19, 3, 1],
  ['a\u00a0b\u3000c', 5, 3, 1],
  ['cafe\u0301 👨‍👩‍👧‍👦 🇯🇵🇫🇷', 9, 3, 1],
  ['我喜欢读书。', 6, 3, 1],
  ['“我们”使用Node.js，谢谢！', 17, 4, 1],
  ['私は学生です', 6, 4, 1],
  ['안녕하세요 세계', 8, 2, 1],
  ['ฉันรักแมว', 7, 3, 1],
])('%j has %i characters, %i words and %i lines', async (text, characters, words, lines) => {
  expect(await workspace({ a: text }).count('a')).toMatchObject({ characters, words, lines });
});

test('pieces cut anywhere count as ICU counts the whole', () => {
  const unit = fc.constantFrom(
    ...Array.from('ab .\r\n\u00a0é\u0301\u200d\ufe0f👩🏽🇯🇵\u1100\u1161\u11a8한क्षि\u0600'),
  );
  fc.assert(
    fc.property(fc.array(fc.string({ unit, maxLength: 80, size: 'max' })), (pieces) => {
      const text = pieces.join('');
      const words = text.split(/\s+/).filter(Boolean).length;
      expect(tallyOf(...pieces)).toEqual({ characters: graphemes(text), words });
    }),
  );
});

test('no code point joins a neighbour unnoticed', () => {
  const wrong = [];
  for (let code = 0x80; code < 0xe1000; code++) {
    const character = String.fromCodePoint(code);
    if (/[\p{Cn}\p{Cs}\p{Ideographic}\uac02-\ud7a3]/u.test(character)) continue;
    const text = `a${character}${character}a`;
    if (countGraphemes(text) !== graphemes(text)) wrong.push(code.toString(16));
  }
  expect(wrong).toEqual([]);
}, 30_000);

test('a long run with no space or punctuation is counted in full', () => {
  expect(tallyOf('我们喜欢读书'.repeat(500))).toEqual({ characters: 3000, words: 1500 });
  expect(tallyOf('🇯🇵'.repeat(500))).toEqual({ characters: 500, words: 1 });
});

test.each(['utf8', 'utf16le'] as const)(
  'all of a large file in %s is counted',
  async (encoding) => {
    const text = `\ufeff${'a plain line\r\n'.repeat(50_000)}${'我喜欢读书。e\u0301 👍🏽\n'.repeat(10_000)}`;
    expect(await workspace({ a: Buffer.from(text, encoding) }).count('a')).toMatchObject({
      characters: 13 * 50_000 + 10 * 10_000,
      words: 3 * 50_000 + 5 * 10_000,
      lines: 60_000,
    });
  },
  30_000,
);

test('a long count lets other calls through, and stops when it is cancelled or late', async () => {
  const { call, count, read } = workspace({ book: '我喜欢读书。'.repeat(1_000_000), note: 'hi' });
  const controller = new AbortController();
  const counting = call('count_words', { path: 'book' }, controller.signal).catch(String);
  for (let turn = 0; turn < 3; turn++) expect((await read('note')).text).toBe('hi');
  controller.abort();
  expect(await counting).toMatch(/CANCELLED/);
  await expect(count('book', { timeout: 0.05 })).rejects.toThrow(/^TIMEOUT/);
}, 30_000);
