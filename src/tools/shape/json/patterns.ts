import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import type { Matcher } from './evaluate.ts';

const ESCAPE_CLASS_OR_DOT = /\\.|\[(?:[^\]\\]|\\.)*\]|\./gs;

const compiled = new LRUCache<string, RE2JS | false>({ max: 32, memoMethod: compilePattern });

/** RE2 reads every I-Regexp (RFC 9485), and takes time linear in the text. */
export const matchPattern: Matcher = (how, text, pattern) => {
  const regex = compiled.memo(pattern);
  return regex && (how === 'match' ? regex.testExact(text) : regex.test(text));
};

/** RFC 9535 has an invalid pattern match nothing. */
function compilePattern(pattern: string): RE2JS | false {
  try {
    return RE2JS.compile(
      pattern.replace(ESCAPE_CLASS_OR_DOT, (found) => (found === '.' ? '[^\\n\\r]' : found)),
    );
  } catch {
    return false;
  }
}
