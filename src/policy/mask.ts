import { escapeRegExp } from '../contract/text.ts';
import { MASK } from './redact.ts';
import type { Pattern } from './spellings.ts';

/**
 * What follows a text: `more` of it; nothing, at its `end`; or an unknown rest that was `cut` off,
 * so that what could be the start of a secret is taken for one.
 */
export type Ending = 'more' | 'end' | 'cut';

/** Masks Latin-1 text. `held` is its last part, to be given again ahead of the next. */
export type Masker = (text: string, ending: Ending) => { masked: string; held: string };

/** A regex finds where a pattern's first characters stand; the rest is followed one by one. */
const LEAD_CHARACTERS = 6;
/** At a cut, fewer bytes than this are more likely chance than a secret. */
const MIN_CUT_BYTES = 4;
const WIDE_MASK = MASK.split('').join('\0');

export function createMasker(patterns: readonly Pattern[]): Masker {
  const leads = patterns.map(({ characters }) => characters.slice(0, LEAD_CHARACTERS));
  const anyOf = (spellings: readonly string[]) => `(?:${spellings.map(escapeRegExp).join('|')})`;
  const lead = new RegExp(leads.map((characters) => characters.map(anyOf).join('')).join('|'), 'g');
  const leadBytes = LEAD_CHARACTERS * Math.max(...leads.flat(2).map(({ length }) => length));

  /** The longest match that starts here. `open` if one could go on past the end of the text. */
  function matchAt(text: string, start: number, ending: Ending) {
    const best = { end: start, mask: MASK, open: false };
    for (const pattern of patterns) {
      const found = follow(pattern, text, start);
      const cutShort = found.open && ending === 'cut' && text.length - start >= MIN_CUT_BYTES;
      const end = cutShort ? text.length : found.end;
      if (end > best.end) Object.assign(best, { end, mask: pattern.wide ? WIDE_MASK : MASK });
      best.open ||= found.open;
    }
    return best;
  }

  return (text, ending) => {
    // From here on a lead may be unfinished, and the regex would miss it.
    const tail = ending === 'end' ? text.length : Math.max(0, text.length - leadBytes);
    let masked = '';
    let copied = 0;
    for (let at = 0; at < text.length; ) {
      if (at < tail) {
        lead.lastIndex = at;
        at = Math.min(lead.exec(text)?.index ?? tail, tail);
      }
      const { end, mask, open } = matchAt(text, at, ending);
      if (open && ending === 'more') {
        return { masked: masked + text.slice(copied, at), held: text.slice(at) };
      }
      if (end > at) {
        masked += text.slice(copied, at) + mask;
        copied = end;
      }
      at = Math.max(end, at + 1);
    }
    return { masked: masked + text.slice(copied), held: '' };
  };
}

/** Keeps every reading at once, since `%25` is one character or three, so nothing backtracks. */
function follow({ characters }: Pattern, text: string, start: number) {
  let positions = [start];
  let open = false;
  for (const spellings of characters) {
    const next: number[] = [];
    for (const at of positions) {
      for (const spelling of spellings) {
        const end = at + spelling.length;
        if (end > text.length) open ||= spelling.startsWith(text.slice(at));
        else if (text.startsWith(spelling, at) && !next.includes(end)) next.push(end);
      }
    }
    if (next.length === 0) return { end: start, open };
    positions = next;
  }
  return { end: Math.max(...positions), open };
}
