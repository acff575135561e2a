import { grantsIn, type Question, questionsIn } from '../../store/approvals.ts';
import type { Home } from '../../store/home.ts';

/** "Always" is not among these: it is a change of the settings, which waiting calls notice. */
export type Choice = 'once' | 'hour' | 'deny';

export function answer(home: Home, question: Question, choice: Choice): void {
  const { fingerprint, scope, subject = fingerprint } = question;
  const grants = grantsIn(home);
  if (choice === 'hour') return grants.give('hour', scope);
  if (choice === 'deny') return grants.give('refusal', subject);

  // The first of the identical calls to look spends the grant. The others must not wait on.
  const questions = questionsIn(home);
  const identical = questions.list().filter((other) => other.fingerprint === fingerprint);
  grants.give('once', fingerprint);
  for (const { id } of identical) questions.remove(id);
}
