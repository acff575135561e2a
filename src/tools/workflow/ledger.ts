import { Failure } from '../../contract/failure.ts';
import type { Attempted } from './attempt.ts';

export type StepState = 'not run' | 'running' | 'skipped' | 'ok' | 'failed' | 'stopped';

/** What has become of one step. */
export interface Entry {
  id: string;
  state: StepState;
  /** How many items it has, if it has `for_each`. */
  items?: number;
  ended: number;
  failed: number;
  /** The calls that changed something, and those that failed after they may have, by item. */
  tookEffect: number[];
  inDoubt: number[];
}

export function newEntry(id: string): Entry {
  return { id, state: 'not run', ended: 0, failed: 0, tookEffect: [], inDoubt: [] };
}

export function enter(entry: Entry, item: number, { acted, failure }: Attempted): void {
  entry.ended++;
  if (failure) entry.failed++;
  if (acted) (failure ? entry.inDoubt : entry.tookEffect).push(item);
}

export function describeItems({ items, ended, failed }: Entry): string {
  return `${ended} of ${items} items called${failed ? `, ${failed} failed` : ''}`;
}

export function describeSteps(entries: Entry[]): Record<string, string> {
  const describe = (entry: Entry) =>
    entry.items === undefined ? entry.state : `${entry.state}: ${describeItems(entry)}`;
  return Object.fromEntries(entries.map((entry) => [entry.id, describe(entry)]));
}

/** The cause, with what a caller must know before it tries again. */
export function withEffects(cause: Failure, entries: Entry[]): Failure {
  const calls = (key: 'tookEffect' | 'inDoubt') =>
    entries.flatMap(({ id, items, [key]: found }) => {
      if (found.length === 0) return [];
      return items === undefined ? id : `${id}[${ranges(found)}]`;
    });
  const lists = {
    took_effect: calls('tookEffect'),
    may_have_taken_effect: calls('inDoubt'),
    not_run: entries.filter(({ state }) => state === 'not run').map(({ id }) => id),
  };
  const sentence = (label: string, list: string[]) =>
    list.length > 0 && `${label}: ${list.join(', ')}.`;
  const effects = [
    sentence('Took effect', lists.took_effect),
    sentence('May have taken effect', lists.may_have_taken_effect),
  ].filter(Boolean);
  const sentences = [
    cause.message,
    ...(effects.length > 0 ? effects : ['No step changed anything.']),
    sentence('Not run', lists.not_run),
  ];
  const details = { ...lists, steps: describeSteps(entries) };
  return new Failure(cause.code, sentences.filter(Boolean).join(' '), details);
}

/** 0, 1, 2 and 5 are `0-2,5`. */
function ranges(numbers: number[]): string {
  const all = new Set(numbers);
  const starts = numbers.filter((number) => !all.has(number - 1)).sort((a, b) => a - b);
  const range = (start: number) => {
    let end = start;
    while (all.has(end + 1)) end++;
    return end === start ? start : `${start}-${end}`;
  };
  return starts.map(range).join(',');
}
