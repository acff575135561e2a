import type { Question } from '../../store/approvals.ts';

type Asked = Pick<Question, 'fingerprint' | 'subject' | 'expires'>;

/** The least time between two prompts, unless the user allowed the first. */
const QUIET_MS = 10_000;

/**
 * Says which question may interrupt the user now. The editor cannot take a notification back, so
 * without this an agent could pile them up by cancelling, or by varying its arguments.
 */
export function promptTurns(now: () => number = Date.now) {
  let last: { question: Asked; at: number } | undefined;
  /** Until when each subject has had its prompt. */
  const prompted = new Map<string, number>();
  const subjectOf = (question: Asked) => question.subject ?? question.fingerprint;

  return {
    next<Waiting extends Asked>(waiting: readonly Waiting[]): Waiting | undefined {
      const time = now();
      const stillWaits = waiting.some(
        ({ fingerprint }) => fingerprint === last?.question.fingerprint,
      );
      if (last && (time - last.at < QUIET_MS || (stillWaits && time < last.question.expires)))
        return undefined;

      for (const [subject, until] of prompted) if (until <= time) prompted.delete(subject);
      const question = waiting.find((candidate) => !prompted.has(subjectOf(candidate)));
      if (!question) return undefined;
      prompted.set(subjectOf(question), question.expires);
      last = { question, at: time };
      return question;
    },
    /** The user allowed something, and so is there for the next question. */
    allowed(question: Asked): void {
      prompted.delete(subjectOf(question));
      last = undefined;
    },
  };
}
