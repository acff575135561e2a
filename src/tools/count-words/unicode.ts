import { LRUCache } from 'lru-cache';
import { lazy } from '../../contract/lazy.ts';

/* Intl.Segmenter takes about a microsecond a segment, so it is asked only where it has a say. */

const graphemes = lazy(() => new Intl.Segmenter('en', { granularity: 'grapheme' }));
const dictionary = lazy(() => new Intl.Segmenter('en', { granularity: 'word' }));

/** The code points that can share a grapheme with a neighbour: marks, emoji parts, jamo, prefixes. */
const JOINING =
  String.raw`\p{M}\p{Cf}\p{Grapheme_Extend}\p{Emoji_Modifier}\p{Regional_Indicator}` +
  String.raw`\u1100-\u11ff\ua960-\ua97f\ud7b0-\ud7ff\u0d4e\u0e33\u0eb3\u{11000}-\u{11fff}\u{16d40}-\u{16d7f}`;
const HAS_JOINING = new RegExp(`[${JOINING}]`, 'u');
/** Joining code points with their neighbours. Looking behind for the first is four times as fast. */
const CLUSTERS = new RegExp(`(?=[${JOINING}])(?<=([^]?))(?:[${JOINING}]+[^${JOINING}]?)+`, 'gu');
const ASTRAL = /[\ud800-\udbff]/g;

/** The scripts that put no space between words, with their punctuation. */
const UNSPACED =
  String.raw`\p{sc=Han}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}` +
  String.raw`\u3001-\u30ff\u31f0-\u31ff\uff01-\uff9f`;
const UNSPACED_STRETCH = new RegExp(`([${UNSPACED}]+)`, 'u');
const UNICODE_WORDS = new RegExp(
  String.raw`[${UNSPACED}\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]`,
  'u',
);
const RUN = /\P{White_Space}+/gu;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/** In Node 20 each segment costs a copy of the whole text, so the segmenter is fed little at a time. */
const WINDOW = 256;

/** A text uses the same few emoji and syllables over and over. */
const joinsIn = new LRUCache<string, number>({
  max: 2000,
  memoMethod: (cluster) => codePoints(cluster) - segmentsIn(cluster, graphemes()),
});

/** Characters as people count them, except that CR LF counts as two. */
export function countGraphemes(text: string): number {
  let count = codePoints(text);
  if (!HAS_JOINING.test(text)) return count;
  for (const [cluster, before = ''] of text.matchAll(CLUSTERS)) {
    count -= joinsIn.memo(before + cluster);
  }
  return count;
}

/** Whether its words are other than the runs between ASCII spaces. */
export function needsUnicodeWords(text: string): boolean {
  return UNICODE_WORDS.test(text);
}

/** The runs between spaces, with each stretch of an unspaced script split by ICU's dictionary. */
export function countWords(text: string): number {
  let count = 0;
  for (const [run] of text.matchAll(RUN)) {
    const parts = run.split(UNSPACED_STRETCH);
    if (parts.length === 1) count++;
    else {
      parts.forEach((part, index) => {
        count += index % 2 ? segmentsIn(part, dictionary()) : Number(LETTER_OR_DIGIT.test(part));
      });
    }
  }
  return count;
}

function codePoints(text: string): number {
  return text.length - (text.match(ASTRAL)?.length ?? 0);
}

/** Leaves out the segments between words. */
function segmentsIn(text: string, segmenter: Intl.Segmenter): number {
  let count = 0;
  for (let start = 0; start < text.length; ) {
    const window = text.slice(start, start + WINDOW);
    // Near its end a window may cut a segment short, so the next one starts before that.
    const trusted = start + WINDOW < text.length ? WINDOW * 0.75 : WINDOW;
    let next = window.length;
    for (const { index, isWordLike = true } of segmenter.segment(window)) {
      if (index >= trusted) {
        next = index;
        break;
      }
      if (isWordLike) count++;
    }
    start += next;
  }
  return count;
}
