import { onTestFinished, vi } from 'vitest';
import { answer } from '../../src/extension/approvals/answer.ts';
import { questionsIn } from '../../src/store/approvals.ts';
import { presenceIn } from '../../src/store/live.ts';

/** This process stands in for an open editor. */
export function editorOn(home) {
  const presence = presenceIn(home);
  presence.announce({ kind: 'editor', focusedAt: Date.now() });
  onTestFinished(() => presence.withdraw());
  const waiting = (count = 1) =>
    vi.waitUntil(
      () => {
        const questions = questionsIn(home).list();
        return questions.length === count && questions;
      },
      { timeout: 10_000, interval: 10 },
    );
  return {
    presence,
    waiting,
    async say(choice) {
      const [question] = await waiting();
      answer(home, question, choice);
      return question;
    },
  };
}
