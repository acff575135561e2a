import { escapeRegExp } from '../../contract/text.ts';
import { type AuditFilter, wordsOf } from './filter.ts';
import { LOST } from './join.ts';
import type { Line } from './lines.ts';

/** False only if the call cannot match, which spares parsing its records. */
export type Sieve = (start: Line, end?: Line) => boolean;

/** What a reader may say of a call, and no record does. */
const UNRECORDED = ['RUNNING', LOST.status, LOST.summary];

/** What JSON escapes, and the dot that İ leaves in lower case. */
const NOT_VERBATIM = /["\\\p{Cc}\p{Cs}]|\u0307/u;

/** Looks for what the text of a matching call's records must hold. */
export function sieveFor(filter: AuditFilter): Sieve {
  const { client, tool, status } = filter;
  const isStatusRecorded = !status?.some((name) => UNRECORDED.includes(name));
  const unrecorded = UNRECORDED.join('\n').toLowerCase();
  const clues = [
    ...oneOf('client', client),
    ...oneOf('tool_name', tool),
    ...(isStatusRecorded ? oneOf('status', status) : []),
    ...wordsOf(filter).flatMap((word) => (unrecorded.includes(word) ? [] : inAnyCase(word))),
  ];
  return (start, end) =>
    clues.every((clue) => clue.test(start.members) || clue.test(end?.members ?? ''));
}

function oneOf(field: string, names: readonly string[] = []): RegExp[] {
  const values = names.map((name) => escapeRegExp(JSON.stringify(name)));
  return values.length > 0 ? [new RegExp(`"${field}":(?:${values.join('|')})`, 'u')] : [];
}

function inAnyCase(word: string): RegExp[] {
  const parts = word.split(NOT_VERBATIM).filter(Boolean);
  // İ is the one capital that a pattern does not take for its lower case.
  return parts.map((part) => new RegExp(escapeRegExp(part).replaceAll('i', '[iİ]'), 'iu'));
}
