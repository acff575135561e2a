import { distance } from 'fastest-levenshtein';

const MAX_SLIPS = 2;

const fold = (name: string) => name.toLowerCase().replaceAll(/[-_ ]/g, '');

/** The sentence that follows an unknown name: the nearest right one, or all of them. */
export function suggestName(name: string, known: readonly string[]): string {
  const typed = fold(name.slice(0, 100));
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: editsBetween(typed, fold(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  if (!nearest) return 'None is expected.';
  return nearest.edits <= Math.max(2, typed.length / 3)
    ? `Did you mean "${nearest.candidate}"?`
    : `Known names: ${known.slice(0, 40).join(', ')}.`;
}

/** The known name that this one is, but for a slip or two. */
export function slipOf(name: string, known: readonly string[]): string | undefined {
  const typed = fold(name.slice(0, 100));
  const isNear = (other: string) =>
    Math.abs(other.length - typed.length) <= MAX_SLIPS && distance(typed, other) <= MAX_SLIPS;
  return known.find((candidate) => isNear(fold(candidate)));
}

/** A name cut short or run on, like `hostname` for `host`, is as near as one slip. */
function editsBetween(typed: string, candidate: string): number {
  const overlaps = typed.length > 2 && (typed.includes(candidate) || candidate.includes(typed));
  return Math.min(distance(typed, candidate), overlaps ? 1.5 : Infinity);
}
