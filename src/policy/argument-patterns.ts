import { messageOf } from '../contract/failure.ts';
import { climbs, decoded } from './match.ts';
import type { Effect } from './rule.ts';

export interface Pattern {
  /** As the user wrote it. */
  text: string;
  /** It names a place from the root, which says nothing of a path that is relative. */
  isAbsolute: boolean;
  matches(value: string): boolean;
}

const REGEX = 'regex:';
const MAX_LENGTH = 1000;

export const isAbsolute = (path: string) => /^([a-z]:)?[/\\]/i.test(path);

/**
 * A glob or `regex:…`, matched in linear time. Where a value can be read in two ways, allowing
 * takes the narrow reading and denying the wide one. Throws what is wrong with the text.
 */
export async function parsePattern(text: string, effect: Effect): Promise<Pattern> {
  if (text === '' || text === REGEX) throw new Error('it is empty');
  if (text.length > MAX_LENGTH) throw new Error(`it is over ${MAX_LENGTH} characters`);
  if (text.startsWith('~/')) throw new Error('~ is not expanded, so write the whole path');
  const { RE2JS } = await import('re2js');
  const flags = RE2JS.DOTALL | (effect === 'deny' ? RE2JS.CASE_INSENSITIVE : 0);
  const isRegex = text.startsWith(REGEX);
  if (!isRegex && climbs(text)) throw new Error('it has a ".." in it');

  const globSource = () => (effect === 'allow' ? sourceOf(text, '[^/\\\\]') : wideSourceOf(text));
  let regex: ReturnType<typeof RE2JS.compile>;
  try {
    regex = RE2JS.compile(isRegex ? text.slice(REGEX.length) : globSource(), flags);
  } catch (error) {
    throw new Error(`${messageOf(error)} (RE2 syntax: no lookaround or backreferences)`);
  }

  const whole = (value: string) => regex.matcher(value).matches();
  const anywhere = (value: string) => regex.matcher(value).find();
  return {
    text,
    isAbsolute: !isRegex && isAbsolute(text),
    matches: (value) =>
      effect === 'allow'
        ? !climbs(value) && whole(value)
        : readingsOf(value).some(isRegex ? anywhere : whole),
  };
}

/** `one` is what `?` matches. A `**` that is a whole step of a path may stand for no step. */
function sourceOf(glob: string, one: string): string {
  return glob.replaceAll(/\/\*\*$|(?<=^|\/)\*\*\/|\*+|[?.+^$|(){}[\]\\]/g, (token) => {
    if (token === '/**') return '(?:/.*)?';
    if (token === '**/') return '(?:.*/)?';
    if (token.startsWith('**')) return '.*';
    return token === '*' ? `${one}*` : token === '?' ? one : `\\${token}`;
  });
}

/** Also covers all that is below. One that is relative matches at any depth. */
function wideSourceOf(glob: string): string {
  const path = normalised(glob).replace(/\/$/, '');
  const source = sourceOf(path, /[/\\]/.test(glob) ? '[^/]' : '.');
  return `${isAbsolute(glob) ? '' : '(?:.*/)?'}${source}(?:/.*)?`;
}

function readingsOf(value: string): string[] {
  return [...new Set([value, normalised(value), normalised(decoded(value))])];
}

/** As `path.normalize`, which takes quadratic time on a long run of `..`. */
function normalised(path: string): string {
  const steps: string[] = [];
  for (const step of path.normalize().split(/[/\\]/)) {
    if (step === '..') steps.pop();
    else if (step !== '' && step !== '.') steps.push(step);
  }
  return (/^[/\\]/.test(path) ? '/' : '') + steps.join('/');
}
