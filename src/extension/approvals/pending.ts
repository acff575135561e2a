import { type Grant, grantsIn, type Question, questionsIn } from '../../store/approvals.ts';
import type { Home } from '../../store/home.ts';
import { stampOf } from '../../store/stamp.ts';
import type { Source } from '../activity/feed.ts';

/** Identical calls, as one. */
export type Waiting = Question & { count: number };

export interface Pending {
  /** Those that lapse first come first. */
  waiting: Waiting[];
  /** What is allowed for an hour. */
  grants: Grant[];
}

export function pendingApprovals(home: Home): Source<Pending> {
  let isEmpty = true;
  return {
    stamp() {
      // What is there can lapse with no change on disk.
      const second = isEmpty ? 0 : Math.floor(Date.now() / 1000);
      return [stampOf(home.questions), stampOf(home.grants), second].join();
    },
    async read() {
      const all = grantsIn(home).list();
      const grants = all.filter(({ kind }) => kind === 'hour');
      const questions = questionsIn(home).list();
      const waiting = merged(questions.filter((question) => !isAnswered(question, all)));
      isEmpty = waiting.length + grants.length === 0;
      return { waiting, grants };
    },
  };
}

/** A call takes a moment to notice its answer, and must not be asked about meanwhile. */
function isAnswered({ scope, fingerprint, subject = fingerprint }: Question, grants: Grant[]) {
  const covered = { once: fingerprint, hour: scope, refusal: subject };
  return grants.some(({ kind, covers }) => covered[kind] === covers);
}

function merged(questions: Question[]): Waiting[] {
  const byCall = new Map<string, Waiting>();
  for (const question of questions.sort((a, b) => a.expires - b.expires)) {
    const same = byCall.get(question.fingerprint);
    if (same) same.count++;
    else byCall.set(question.fingerprint, { ...question, count: 1 });
  }
  return [...byCall.values()];
}
